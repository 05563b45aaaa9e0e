"""Run errands on the workers of a Dask cluster, which is imported only when asked for."""

import logging
import tempfile
import warnings
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from ..model.problems import BehaviorError, Origin
from . import errands
from .console import Console
from .errands import Errand, Outcome

_LOOPBACK = "127.0.0.1"
_PATIENCE = 5  # seconds for a scheduler to answer
_RETRIES = 2  # of an errand whose Blender crashed; Dask itself repeats those of a lost worker


class Workers:
    def __init__(self, client: Any, origin: Origin) -> None:
        self._client, self._origin = client, origin

    @property
    def count(self) -> int:
        return max(sum(self._client.nthreads().values()), 1)

    def run(
        self, jobs: Sequence[Errand], files: Mapping[str, bytes]
    ) -> Iterator[tuple[int, Outcome]]:
        """Each errand's place in `jobs` with its outcome, as they finish."""
        from distributed import as_completed

        client = self._client
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # As a task, which the scheduler can repeat. Scattered data goes with a lost worker.
            shared = client.submit(dict, list(files.items()), pure=False)
        places = {
            client.submit(errands.run, job, shared, pure=False, retries=_RETRIES, priority=-at): at
            for at, job in enumerate(jobs)
        }
        for future in as_completed(places):  # type: ignore[no-untyped-call]
            try:
                outcome = future.result()
            except Exception as error:
                reason = " ".join(str(error).split()).rstrip(".") or type(error).__name__
                message = (
                    f"The cluster failed: {reason}. Check that its scheduler and workers run, with "
                    "this version of Behavior. Then run this again; finished work is kept."
                )
                raise BehaviorError(self._origin, message) from error
            yield places.pop(future), outcome
            future.release()


@contextmanager
def joined(arguments: Namespace, console: Console) -> Iterator[Workers | None]:
    """The cluster that `--jobs` or `--scheduler` asks for, if any."""
    if not arguments.jobs and not arguments.scheduler:
        yield None
        return
    origin = Origin(f"--scheduler {arguments.scheduler}" if arguments.scheduler else "--jobs")
    try:
        import distributed
    except ImportError as error:
        message = (
            "This needs Dask, which is not part of Blender or the extension. "
            'In a checkout, run: pip install ".[cluster]", and use its behavior command.'
        )
        raise BehaviorError(origin, message) from error
    dask: Any = distributed
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        address = arguments.scheduler or stack.enter_context(_local(dask, arguments.jobs))
        try:
            client = stack.enter_context(dask.Client(address, timeout=_PATIENCE))
        except (OSError, ValueError, TypeError) as error:
            message = "No Dask scheduler answers there. Start one, and give it as tcp://HOST:PORT."
            raise BehaviorError(origin, message) from error
        if not client.nthreads():
            console.note("The scheduler has no workers yet. Waiting for one.")
            client.wait_for_workers(1)
        yield Workers(client, origin)


@contextmanager
def _local(dask: Any, jobs: int) -> Iterator[str]:
    """Its workers share this process, since each errand is a process of its own anyway."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        dask.LocalCluster(
            n_workers=jobs,
            threads_per_worker=1,
            processes=False,
            protocol="tcp://",
            host=_LOOPBACK,
            dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=None,
            local_directory=folder,
            silence_logs=logging.CRITICAL,
        ) as local,
    ):
        try:
            yield local.scheduler_address
        finally:
            errands.stop_all()

"""The page that shows takes' movies and shot reports side by side."""

from collections.abc import Mapping
from html import escape
from urllib.parse import quote

from ..model.problems import Problem
from .variations import Record, Variation

_STYLE = """
body { margin: 1.5rem; font: 15px/1.4 system-ui, sans-serif; background: #1d1d1d; color: #ddd }
header { display: flex; flex-wrap: wrap; gap: 1rem; align-items: center; margin-bottom: 1rem }
h1 { font-size: 1.3rem; margin: 0 }
h2 { font-size: 1rem; margin: 0.5rem 0 0.2rem }
main { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(22rem, 1fr)) }
section { background: #2b2b2b; padding: 0.6rem; border-radius: 6px; overflow-wrap: anywhere }
video, img { width: 100% }
input { flex: 1 }
a { color: #8ab8ff }
p, ul { margin: 0.2rem 0 }
ul { max-height: 12rem; overflow: auto; padding-left: 1.2rem }
.flawed { color: #ffc46b }
.failed { color: #ff8a80 }
"""
_CONTROLS = """<button id="play">Play all</button><button id="pause">Pause</button>
<input id="time" type="range" max="1000" value="0" aria-label="Time">"""
_SCRIPT = """<script>
const movies = [...document.querySelectorAll("video")], time = document.getElementById("time");
const seek = () => movies.forEach(x => x.currentTime = (x.duration || 0) * time.value / 1000);
document.getElementById("play").onclick = () => { seek(); movies.forEach(x => x.play()); };
document.getElementById("pause").onclick = () => { movies.forEach(x => x.pause()); seek(); };
time.oninput = seek;
movies[0].ontimeupdate = () => time.value = 1000 * movies[0].currentTime / movies[0].duration;
</script>"""


def page(source: str, takes: Mapping[Variation, Record | Problem], *, movies: bool) -> str:
    title = escape(f"Takes of {source}")
    cards = "\n".join(f"<section>{_card(*each, movies)}</section>" for each in takes.items())
    return f"""<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><style>{_STYLE}</style></head>
<body>
<header><h1>{title}</h1>{_CONTROLS * movies}<a href="contact_sheet.png">Contact sheet</a></header>
<main>
{cards}
</main>
{_SCRIPT * movies}
</body>
</html>
"""


def _card(take: Variation, outcome: Record | Problem, movies: bool) -> str:
    name, label = quote(take.name), escape(take.label)
    if isinstance(outcome, Problem):
        return f'<h2>{label}</h2><p class="failed">{escape(str(outcome))}</p>'
    shown = (
        f'<video src="{name}.mp4" controls loop muted preload="metadata"></video>'
        if movies
        else f'<img src="{name}.png" alt="Stills of {label}">'
    )
    rows = "".join(f"<li>{escape(each)}</li>" for each in (*outcome.warnings, *outcome.flaws))
    return (
        f'{shown}<h2>{label}</h2><p><a href="{name}.blend">{escape(take.name)}.blend</a>, '
        f"{outcome.actors:,} actors</p>"
        f'<p class="{"flawed" * bool(rows)}">{escape(outcome.summary)}</p>'
        f"{f'<ul>{rows}</ul>' * bool(rows)}"
    )

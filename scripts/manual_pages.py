"""Turn the docs into the web pages that the extension carries, so that help needs no network."""

import re
from html import escape

import markdown  # type: ignore[import-untyped]

_STYLE = """
:root { color-scheme: light dark }
body { max-width: 54rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif }
img { max-width: 100% }
pre { padding: 0.7rem; overflow: auto; background: #8882 }
table { border-collapse: collapse }
td, th { padding: 0.3rem 0.6rem; border: 1px solid #8886; text-align: left; vertical-align: top }
"""


def page(text: str, home: str) -> str:
    """`home` is the way from this page to the README's."""
    # GitHub drops the backslash of a table's \| inside code too.
    body = markdown.markdown(text, extensions=["fenced_code", "tables", "toc"]).replace("\\|", "|")
    body = re.sub(r'(href="[^":#]+)\.md\b', r"\1.html", body)
    title = escape(text.partition("\n")[0].lstrip("# "))
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width"><title>{title}</title>'
        f'<style>{_STYLE}</style></head>\n<body><nav><a href="{home}#docs">Contents</a></nav>\n'
        f"{body}\n</body></html>\n"
    )

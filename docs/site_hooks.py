"""Makes a site of pages that are written to be read in the repository.

The README becomes the first page, and each source file that a page links to is copied in as text.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
OUTSIDE_DOCS = re.compile(r"\]\(\.\./([^)#]+)")
RELATIVE = re.compile(r"\]\((?!https?:|#)")


def on_files(files: Files, config: MkDocsConfig) -> None:
    readme = RELATIVE.sub("](../", (ROOT / "README.md").read_text("utf-8"))
    files.append(File.generated(config, "index.md", content=readme.replace("](../docs/", "](")))
    pages = files.documentation_pages()
    linked = {path for page in pages for path in OUTSIDE_DOCS.findall(page.content_string)}
    for path in linked - {"README.md"}:
        # One that is missing is left for MkDocs to report as a broken link.
        if (ROOT / path).is_file():
            files.append(File.generated(config, _in_site(path), abs_src_path=str(ROOT / path)))


def on_page_markdown(markdown: str, **_: object) -> str:
    return OUTSIDE_DOCS.sub(lambda link: f"]({_in_site(link[1])}", markdown)


def _in_site(path: str) -> str:
    return "index.md" if path == "README.md" else f"source/{path}.txt"

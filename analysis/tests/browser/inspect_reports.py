"""Fails if a report logs or loads anything, or a figure's labels overlap, are cut off or are lost.

Usage: inspect_reports.py REPORT.html...
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from playwright.sync_api import Browser, sync_playwright

# For each figure: its PDF, its labels, and those that overlap another or leave the page.
FIGURES = """() => [...document.querySelectorAll("svg")].map(svg => {
  const page = svg.getBoundingClientRect(), faults = [];
  const labels = [...svg.querySelectorAll("text")].map(text => {
    const box = text.getBBox(), matrix = text.getScreenCTM();
    const top = box.y + 0.15 * box.height, bottom = box.y + 0.9 * box.height;
    const corners = [[0, top], [1, top], [1, bottom], [0, bottom]]
      .map(([side, y]) => new DOMPoint(box.x + side * box.width, y).matrixTransform(matrix));
    return {text: text.textContent, corners};
  });
  // Two rectangles are apart if one lies wholly beyond a side of the other.
  const beyond = (a, b) => a.some((p, i) => {
    const q = a[(i + 1) % 4];
    return b.every(r => (q.x - p.x) * (r.y - p.y) - (q.y - p.y) * (r.x - p.x) <= 0);
  });
  const outside = p => p.x < page.left || p.x > page.right || p.y < page.top || p.y > page.bottom;
  labels.forEach((a, i) => {
    if (a.corners.some(outside)) faults.push(`"${a.text}" is cut off`);
    for (const b of labels.slice(0, i))
      if (!beyond(a.corners, b.corners) && !beyond(b.corners, a.corners))
        faults.push(`"${a.text}" overlaps "${b.text}"`);
  });
  const pdf = svg.parentElement.querySelector("a").getAttribute("href");
  return {pdf, faults, labels: labels.map(label => label.text)};
})"""


def pdf_faults(pdf: Path, labels: list[str]) -> Iterator[str]:
    """Poppler must find every label's characters, and the font embedded."""
    text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True, check=True)
    yield from text.stderr.splitlines()
    lost = set("".join(labels)) - set(text.stdout) - {" "}
    yield from (f"the PDF lacks {character!r}" for character in lost)
    fonts = subprocess.run(["pdffonts", pdf], capture_output=True, text=True, check=True)
    if "yes yes yes" not in fonts.stdout:
        yield "its font is not embedded"


def faults(browser: Browser, report: Path) -> Iterator[str]:
    """All that is wrong with one report."""
    page, events = browser.new_page(offline=True), list[str]()
    page.on("console", lambda message: events.append(f"the console says: {message.text}"))
    page.on("pageerror", lambda error: events.append(f"an error: {error}"))
    page.on("request", lambda request: events.append(f"a request for {request.url}"))
    page.goto(report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    figures = page.evaluate(FIGURES)
    events.remove(f"a request for {report.as_uri()}")
    yield from events
    if not figures or page.locator("script, img").count():
        yield "it has no figure, or a name has become markup"
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        yield "it is wider than the window"
    for link in page.eval_on_selector_all("figcaption a", "all => all.map(it => it.pathname)"):
        if not Path(unquote(link)).is_file():
            yield f"{link} is missing"
    for figure in figures:
        pdf = report.parent / unquote(figure["pdf"])
        found = [*figure["faults"], *pdf_faults(pdf, figure["labels"])]
        yield from (f"{pdf.stem}: {fault}" for fault in found)
    print(f"{report}: looked at {len(figures)} figures")


with sync_playwright() as playwright:
    chromium = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
    )
    found = [
        f"{it}: {fault}" for it in sys.argv[1:] for fault in faults(chromium, Path(it).resolve())
    ]
sys.exit("\n".join(found) or 0)

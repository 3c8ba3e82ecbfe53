"""What the viewer hands out opens in a second browser too."""

import asyncio

import numpy as np

from limner import Sample, Score
from limner.runs.log import RunWriter
from support.firefox import firefox
from support.view import png
from support.viewer import client_of

MARKUP = '<img src=x onerror="window.ran=1">'
SKETCH = """function setup() {
  createCanvas(512, 512, WEBGL);
  background(255, 0, 0);
  brush.set("marker", "#0000ff", 3);
  brush.line(-200, 0, 200, 0);
}"""
PAINTED = """new Promise((resolve) => setInterval(() => document.body.dataset.painted && resolve(), 100))
  .then(() => [document.body.dataset.painted, document.body.innerText])"""


def test_a_downloaded_sketch_repaints_and_a_report_shows_its_pictures(tmp_path):
    writer = RunWriter(tmp_path / "run")
    for step in range(2):
        sample = Sample(completion=SKETCH, label={"caption": MARKUP}, step=step)
        writer.write("draw", sample, Score(status="ok", reward=0.5, medium="p5", engine="fast"), png(step))
    client = client_of(tmp_path / "run")
    for name, route in ("sketch", "samples/0/download"), ("report", "report"):
        (tmp_path / f"{name}.html").write_bytes(client.get(route).content)

    async def look():
        async with firefox(tmp_path / "profile") as tab:
            await tab.open(tmp_path / "sketch.html")
            painted, text = await tab.evaluate(PAINTED)
            assert painted == "true" and text.strip() == SKETCH, text
            red = (np.asarray(await tab.screenshot()) == (255, 0, 0)).all(2)
            canvas = red[red.any(1)][:, red.any(0)]
            assert canvas.shape == (512, 512) and (~canvas[240:272]).any(0).sum() > 300, "the brush paints its line"

            await tab.open(tmp_path / "report.html")
            assert await tab.evaluate("[...document.images].map((image) => image.naturalWidth)") == [32] * 4
            assert await tab.evaluate("document.querySelector('polyline').getBBox().width") == 700
            assert MARKUP in await tab.evaluate("document.body.innerText") and not await tab.evaluate("window.ran")

    asyncio.run(look())

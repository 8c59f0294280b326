"""Figures drawn in Chromium as they are exported, and measured."""

from plotly.offline import get_plotlyjs

_MEASURE = """async (json) => {
  const plot = document.getElementById("plot");
  await Plotly.newPlot(plot, { ...JSON.parse(json), config: { staticPlot: true } });
  const sheet = plot.querySelector(".main-svg").getBoundingClientRect();
  const texts = [...plot.querySelectorAll("text")].filter((text) => text.textContent.trim());
  const points = (text) => {
    const { a, b } = text.getScreenCTM();  // Plotly shrinks some texts by a transform
    return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b) * 0.75;
  };
  const isCut = (text) => {
    const box = text.getBoundingClientRect();
    const beyond = [sheet.left - box.left, box.right - sheet.right,
                    sheet.top - box.top, box.bottom - sheet.bottom];
    return Math.max(...beyond) > 3;
  };
  const area = plot._fullLayout._size;
  return {
    width_mm: (sheet.width * 25.4) / 96,
    points: texts.map(points),
    cut: texts.filter(isCut).map((text) => text.textContent),
    plot_share: (area.w * area.h) / (sheet.width * sheet.height),
    bitmaps: plot.querySelectorAll("canvas").length,
  };
}"""


class PrintedPage:
    def __init__(self, browser, **options):
        self.page = browser.new_page(offline=True, **options)
        self.page.set_content('<!doctype html><div id="plot"></div>')
        self.page.add_script_tag(content=get_plotlyjs())

    def measure(self, figure):
        return self.page.evaluate(_MEASURE, figure.to_json())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.close()

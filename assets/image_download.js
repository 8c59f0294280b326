// The SVG and PNG buttons under each figure: Plotly draws the file in the browser.
if (!window.tcImageDownloads) {
  window.tcImageDownloads = true;
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-image]");
    const plot = button?.closest("[class*='st-key-figure-']")?.querySelector(".js-plotly-plot");
    if (!plot) return;
    const format = button.dataset.image;
    window.Plotly.downloadImage(plot, {
      format,
      filename: button.dataset.name,
      width: plot.clientWidth,
      height: plot.clientHeight,
      scale: format === "png" ? 3 : 1,
    });
  });
}

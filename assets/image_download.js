// The SVG and PNG buttons: Plotly draws the file in the browser, and the file is told its size on paper.
if (!window.tcImageDownloads) {
  window.tcImageDownloads = true;
  const CSS_DPI = 96;
  const DPI = { screen: 3 * CSS_DPI, print: 600 };

  const crc32 = (bytes) => {
    let crc = ~0;
    for (const byte of bytes) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc >>> 0;
  };

  // A pHYs chunk, which gives pixels per metre, goes after the signature and the header chunk.
  const pngWithResolution = (base64, dpi) => {
    const png = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const chunk = new Uint8Array(21);
    const view = new DataView(chunk.buffer);
    view.setUint32(0, 9);
    chunk.set(new TextEncoder().encode("pHYs"), 4);
    for (const offset of [8, 12]) view.setUint32(offset, Math.round(dpi / 0.0254));
    chunk[16] = 1;
    view.setUint32(17, crc32(chunk.subarray(4, 17)));
    return new Blob([png.subarray(0, 33), chunk, png.subarray(33)], { type: "image/png" });
  };

  // Drawing programs disagree on the size of a pixel.
  const svgInMillimetres = (text) => {
    const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    for (const side of ["width", "height"]) {
      svg.setAttribute(side, `${((svg.getAttribute(side) * 25.4) / CSS_DPI).toFixed(1)}mm`);
    }
    return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  };

  document.addEventListener("click", async (event) => {
    const button = event.target.closest("button[data-image]");
    const plot = button?.closest("[class*='st-key-figure-']")?.querySelector(".js-plotly-plot");
    if (!plot) return;
    const { image: format, mode, name } = button.dataset;
    const scale = format === "png" ? DPI[mode] / CSS_DPI : 1;
    // On a phone the preview is narrower than the figure, whose own size travels in its layout.
    const [width, height] = plot.layout.meta?.printed ?? [plot.clientWidth, plot.clientHeight];
    const data = await window.Plotly.toImage(plot, { format, width, height, scale, imageDataOnly: true });
    const file = format === "png" ? pngWithResolution(data, DPI[mode]) : svgInMillimetres(data);
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

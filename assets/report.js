// The Report page: slides turn in the browser, so no key waits for the server, and typing is saved as it goes.
if (!window.tcReport) {
  window.tcReport = true;
  const STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 };
  const PAUSE_MS = 400;
  const PATIENCE_MS = 20_000;
  const rule = document.head.appendChild(document.createElement("style"));
  let slide = 0;
  let starting = null; // the Present button, from its click until the slides have come

  // The count stands on the editor and on the slides, so keys pressed between the two count too.
  const show = (wanted) => {
    const count = Number(document.querySelector("[data-slides]")?.dataset.slides ?? Infinity);
    slide = Math.max(0, Math.min(wanted, count - 1));
    rule.textContent = `.st-key-slide-${slide} { opacity: 1 !important; visibility: visible !important; z-index: 1; }`;
  };

  const stepOf = (event) => {
    const presenting = starting?.isConnected || document.querySelector(".st-key-slides");
    if (!presenting || event.ctrlKey || event.altKey || event.metaKey) return 0;
    if (event.key === " " && event.shiftKey) return -1;
    return { ...STEPS, Home: -1e6, End: 1e6 }[event.key] ?? 0;
  };

  for (const kind of ["keydown", "keyup"]) {
    const turn = (event) => {
      const step = stepOf(event);
      if (!step) return;
      event.preventDefault(); // Space would also press the button that has the focus
      event.stopPropagation();
      if (kind === "keydown") show(slide + step);
    };
    window.addEventListener(kind, turn, true);
  }

  // Beside each text box, the server says which of its values it has stored.
  const isUnsaved = () =>
    [...document.querySelectorAll("[data-saved]")].some((mark) => {
      const box = mark.closest("[class*='st-key-edit-']").querySelector("input, textarea");
      return box && box.value !== decodeURIComponent(mark.dataset.saved);
    });

  const commit = (box) =>
    box.dispatchEvent(
      new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, ctrlKey: box.matches("textarea"), bubbles: true }),
    );

  document.addEventListener("input", ({ target: box, isComposing }) => {
    if (!box.closest?.("[class*='st-key-edit-']")) return;
    clearTimeout(box.saving);
    if (!isComposing) box.saving = setTimeout(() => commit(box), PAUSE_MS);
  });

  // A click would overtake the edit that it ends, or be swallowed by that edit's rerun, so it waits.
  const click = async (event) => {
    if (!event.isTrusted) return;
    const { target } = event;
    if (target.closest(".st-key-present button")) {
      starting = target.closest("button");
      show(0);
    }
    if (target.dataset?.step) show(slide + Number(target.dataset.step));
    const control = target.closest("a, button, label:has(input)");
    if (!control || !isUnsaved()) return;
    event.preventDefault();
    event.stopPropagation();
    const deadline = Date.now() + PATIENCE_MS;
    while (isUnsaved() && Date.now() < deadline) await new Promise((resume) => setTimeout(resume, 30));
    if (!isUnsaved() || confirm("Your last edit has not reached the server. Go on without it?")) control.click();
  };
  window.addEventListener("click", click, true);
  window.addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
}

// Play, step and scrub the charts of one container. A frame costs the server nothing.

const SPEEDS = [["1×", 240], ["4×", 60], ["⅓×", 720]];
const ICONS = {
  back: "M3 3h2.5v12H3zM15 3v12L6.5 9z",
  forward: "M12.5 3H15v12h-2.5zM3 3v12l8.5-6z",
  play: "M4.5 2.5v13L15.5 9z",
  pause: "M4 3h3.5v12H4zM10.5 3H14v12h-3.5z",
};
const icon = name => `<svg viewBox="0 0 18 18" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;

export default component => mounted(component, (root, instance, { signal }) => {
  const box = element(root, "div", { className: "ours player" });
  const bar = element(box, "div", { className: "bar" });
  const button = (label, innerHTML, onclick) => element(bar, "button", { ariaLabel: label, title: label, innerHTML, onclick });
  let frame = 0, speed = 0, timer = null, identity = null;
  const last = () => instance.data.captions.length - 1;

  function drawCharts() {
    for (const input of frameInputs(instance.data.charts)) {
      if (Number(input.value) === frame || Number(input.max) !== last()) continue;
      input.value = frame;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }

  // The page's own sentence is the last frame's. style.css hides it while this one is there.
  const sentence = Object.assign(document.createElement("p"), { className: "earlier" });
  function drawSentence() {
    const text = instance.data.earlier[frame];
    if (!text) return sentence.remove();
    sentence.replaceChildren();
    text.split("**").forEach((part, index) => element(sentence, index % 2 ? "strong" : "span", { textContent: part }));
    container("headline")?.append(sentence);
  }

  function show(wanted) {
    frame = scrubber.value = Math.max(0, Math.min(wanted, last()));
    caption.replaceChildren();
    for (const phrases of instance.data.captions[frame]) {
      const line = element(caption, "div");
      for (const phrase of phrases) {
        if (typeof phrase === "string") line.append(phrase);
        else element(line, "mark", { textContent: phrase[0] }).style.background = phrase[1];
      }
    }
    scrubber.ariaValueText = caption.firstChild.textContent;
    drawSentence();
    drawCharts();
  }

  function play(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(() => (show(frame + 1), frame === last() && play(false)), SPEEDS[speed][1]) : null;
    toggle.innerHTML = icon(playing ? "pause" : "play");
    toggle.ariaLabel = toggle.title = playing ? "Pause" : "Play";
  }

  const goTo = wanted => (play(false), show(wanted));
  button("Step back", icon("back"), () => goTo(frame - 1));
  const toggle = button("Play", icon("play"), () => {
    if (!timer && frame === last()) show(0);
    play(!timer);
  });
  toggle.className = "main";
  button("Step forward", icon("forward"), () => goTo(frame + 1));
  const pace = button("Speed", SPEEDS[0][0], () => {
    speed = (speed + 1) % SPEEDS.length;
    pace.textContent = SPEEDS[speed][0];
    play(Boolean(timer));
  });
  const scrubber = element(bar, "input", { type: "range", ariaLabel: "Position", oninput: () => goTo(Number(scrubber.value)) });
  const caption = element(box, "div", { className: "caption" });

  // A chart that is drawn anew, as after a resize, starts at its opening frame.
  const watch = setInterval(drawCharts, 150);
  signal.addEventListener("abort", () => (clearInterval(watch), clearInterval(timer), sentence.remove()));

  return () => {
    const { data } = instance;
    scrubber.max = last();
    box.classList.toggle("explained", data.captions.some(lines => lines.length > 1));
    if (identity === data.identity) return show(frame);
    identity = data.identity;
    goTo(data.opening);
  };
});

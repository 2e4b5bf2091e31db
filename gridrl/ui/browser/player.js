// Play, step and scrub the charts of one container. A frame costs the server nothing.
// Only Share and Check my answer need the server to know the frame.

const SPEEDS = [
  { label: "1×", milliseconds: 240 },
  { label: "4×", milliseconds: 60 },
  { label: "⅓×", milliseconds: 720 },
];
const WATCH_EVERY = 150;  // milliseconds
const RESTING_TIME = 250;  // milliseconds on one frame, so that a drag tells only where it ends
const ICONS = {
  back: "M3 3h2.5v12H3zM15 3v12L6.5 9z",
  forward: "M12.5 3H15v12h-2.5zM3 3v12l8.5-6z",
  play: "M4.5 2.5v13L15.5 9z",
  pause: "M4 3h3.5v12H4zM10.5 3H14v12h-3.5z",
};

function icon(name) {
  return `<svg viewBox="0 0 18 18" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
}

function setLabel(button, label) {
  button.ariaLabel = label;
  button.title = label;
}

function addButton(bar, label, innerHTML, onclick) {
  const button = element(bar, "button", { innerHTML, onclick });
  setLabel(button, label);
  return button;
}

// A phrase of a caption is plain text, or a text with the colour that marks it.
function addPhrase(line, phrase) {
  if (typeof phrase === "string") {
    line.append(phrase);
    return;
  }
  const [text, colour] = phrase;
  const mark = element(line, "mark", { textContent: text });
  mark.style.background = colour;
}

export default component => mounted(component, (root, instance, listening) => {
  let frame = 0;
  let speedIndex = 0;
  let timer = null;  // null while paused
  let identity = null;  // of what is being played
  let shownAt = 0;  // when the visitor last chose a frame
  let told = null;  // the frame that the server takes to be on screen
  let inbox = null;  // the id of the session that was told
  const lastFrame = () => instance.data.captions.length - 1;

  const box = element(root, "div", { className: "ours player" });
  const bar = element(box, "div", { className: "bar" });
  addButton(bar, "Step back", icon("back"), () => pauseAt(frame - 1));
  const playButton = addButton(bar, "Play", icon("play"), playOrPause);
  playButton.className = "main";
  addButton(bar, "Step forward", icon("forward"), () => pauseAt(frame + 1));
  const speedButton = addButton(bar, `Speed ${SPEEDS[0].label}`, SPEEDS[0].label, changeSpeed);
  const scrubber = element(bar, "input", { type: "range", ariaLabel: "Position" });
  scrubber.oninput = () => pauseAt(Number(scrubber.value));
  const caption = element(box, "div", { className: "caption" });

  // The page's own sentence is about the last frame. style.css hides it while this one is there.
  const earlierSentence = document.createElement("p");
  earlierSentence.className = "earlier";

  // Showing a frame

  function show(wanted) {
    frame = Math.max(0, Math.min(wanted, lastFrame()));
    scrubber.value = frame;
    drawCaption();
    drawSentence();
    drawCharts();
  }

  function drawCaption() {
    caption.replaceChildren();
    for (const phrases of instance.data.captions[frame]) {
      const line = element(caption, "div");
      for (const phrase of phrases) addPhrase(line, phrase);
    }
    scrubber.ariaValueText = caption.firstChild.textContent;
  }

  function drawSentence() {
    const markdown = instance.data.earlier[frame];
    if (!markdown) {
      earlierSentence.remove();
      return;
    }
    earlierSentence.replaceChildren();
    markdown.split("**").forEach((text, index) => {
      const isBold = index % 2 === 1;
      element(earlierSentence, isBold ? "strong" : "span", { textContent: text });
    });
    container("headline")?.append(earlierSentence);
  }

  function drawCharts() {
    for (const input of frameInputs(instance.data.charts)) {
      const hasTheseFrames = Number(input.max) === lastFrame();
      if (!hasTheseFrames || Number(input.value) === frame) continue;
      input.value = frame;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }

  // Playing

  function play() {
    clearInterval(timer);
    timer = setInterval(advance, SPEEDS[speedIndex].milliseconds);
    playButton.innerHTML = icon("pause");
    setLabel(playButton, "Pause");
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    playButton.innerHTML = icon("play");
    setLabel(playButton, "Play");
  }

  function advance() {
    show(frame + 1);
    if (frame === lastFrame()) pause();
  }

  function pauseAt(wanted) {
    pause();
    show(wanted);
    shownAt = performance.now();
  }

  function playOrPause() {
    if (timer) {
      pause();
      return;
    }
    if (frame === lastFrame()) show(0);
    play();
  }

  function changeSpeed() {
    speedIndex = (speedIndex + 1) % SPEEDS.length;
    const label = SPEEDS[speedIndex].label;
    speedButton.textContent = label;
    setLabel(speedButton, `Speed ${label}`);
    if (timer) play();
  }

  // Telling the server

  function tell() {
    if (frame === told) return;
    told = frame;
    send("frame", [identity, frame]);
  }

  function tellIfNeeded() {
    const isResting = !timer && performance.now() - shownAt > RESTING_TIME;
    const isNeeded = container("exports") || container("checking");
    if (isResting && isNeeded) tell();
  }

  function stopForShareOrCheck(event) {
    if (!isInside("share", event.target) && !isInside("checking", event.target)) return;
    pause();
    tell();
  }

  addEventListener("click", stopForShareOrCheck, listening);
  addEventListener("focusin", stopForShareOrCheck, listening);

  const watch = setInterval(() => {
    drawCharts();  // a chart that is drawn anew, as after a resize, starts at its opening frame
    tellIfNeeded();
  }, WATCH_EVERY);
  listening.signal.addEventListener("abort", () => {
    clearInterval(watch);
    clearInterval(timer);
    earlierSentence.remove();
  });

  return function refresh() {
    const data = instance.data;
    scrubber.max = lastFrame();
    box.classList.toggle("explained", data.captions.some(lines => lines.length > 1));
    if (identity !== data.identity || inbox !== data.inbox) told = data.heard;
    inbox = data.inbox;
    if (identity === data.identity) {
      show(frame);
    } else {
      identity = data.identity;
      pauseAt(data.opening);
    }
  };
});

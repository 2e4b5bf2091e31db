// The browser keeps a student's answers, by sheet and id. course/desk.py is the other end.
//
// Each answer has the time of its last change, and the later one wins. So an older address, or a
// second tab, replaces nothing newer.

// The answers in `these` that are missing or older in `those`.
function newer(these, those) {
  const isNewer = ([question, answer]) => !Object.hasOwn(those, question) || answer.time > those[question].time;
  return Object.fromEntries(Object.entries(these).filter(isNewer));
}
const isEmpty = answers => Object.keys(answers).length === 0;

function stored(name) {
  try {
    return JSON.parse(localStorage.getItem(name)) ?? {};
  } catch {
    return {};
  }
}

export default component => mounted(component, (root, instance, { signal }) => {
  const { name } = instance.data;
  const tell = (what, details) => send("work", { name, what, ...details });

  // Earlier addresses still hold forgotten answers. This tab's Back must not store them again.
  const forgottenAt = `${name} forgotten`;
  function isBackAtForgotten() {
    const forgotten = sessionStorage.getItem(forgottenAt);
    const answers = Object.values(instance.data.answers);
    if (!forgotten || answers.every(answer => answer.time > Number(forgotten))) return false;
    const [arrival] = performance.getEntriesByType("navigation");
    if (arrival.type !== "navigate") return true;
    sessionStorage.removeItem(forgottenAt);  // the student has opened such a link on purpose
    return false;
  }
  let isForgotten = false;
  function leave() {
    isForgotten = true;
    tell("forgotten");
  }
  function forget() {
    const times = Object.values(instance.data.answers).map(answer => answer.time);
    sessionStorage.setItem(forgottenAt, Math.max(0, ...times));
    localStorage.removeItem(name);
    leave();
  }

  let hasFailed = false;
  function store(answers) {
    try {
      localStorage.setItem(name, JSON.stringify(answers));
    } catch {
      if (!hasFailed) tell("failed");
      hasFailed = true;
    }
  }

  let lastReport = null;
  function exchange() {
    const { answers, inbox, asked } = instance.data;
    const kept = stored(name);
    const toStore = newer(answers, kept);
    if (!isEmpty(toStore)) store({ ...kept, ...toStore });

    const toSend = newer(kept, answers);
    const report = JSON.stringify([inbox, asked, toSend]);
    if (report !== lastReport && (asked || !isEmpty(toSend))) tell("kept", { answers: toSend });
    lastReport = report;
  }

  // Another tab has changed this student's answers.
  addEventListener("storage", ({ key, newValue }) => {
    if (key !== name || isForgotten) return;
    if (newValue === null) forget();
    else exchange();
  }, { signal });

  return () => {
    if (isForgotten) return;
    if (instance.data.forget) forget();
    else if (isBackAtForgotten()) leave();
    else exchange();
  };
});

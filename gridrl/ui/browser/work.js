// The browser keeps a student's answers, by sheet and id. course/desk.py is the other end.
//
// Each answer has the time of its last change, and the later answer wins. So an older address, or
// a second tab, replaces nothing newer.

// The answers that `others` lacks, or holds in an older version.
function newerThan(others, answers) {
  function isNewer([question, answer]) {
    return !Object.hasOwn(others, question) || answer.time > others[question].time;
  }
  return Object.fromEntries(Object.entries(answers).filter(isNewer));
}

const isEmpty = answers => Object.keys(answers).length === 0;
const timesOf = answers => Object.values(answers).map(answer => answer.time);

function storedAnswers(name) {
  try {
    return JSON.parse(localStorage.getItem(name)) ?? {};
  } catch {
    return {};
  }
}

export default component => mounted(component, (root, instance, listening) => {
  const name = instance.data.name;
  const tell = (what, details) => send("work", { name, what, ...details });

  // Keeping

  let hasFailed = false;
  function store(answers) {
    try {
      localStorage.setItem(name, JSON.stringify(answers));
    } catch {
      if (!hasFailed) tell("failed");
      hasFailed = true;
    }
  }

  // The browser and the server each get the answers that are newer on the other side.
  let lastReport = null;
  function exchange() {
    const data = instance.data;
    const stored = storedAnswers(name);
    const toStore = newerThan(stored, data.answers);
    if (!isEmpty(toStore)) store({ ...stored, ...toStore });

    const toSend = newerThan(data.answers, stored);
    const report = JSON.stringify([data.inbox, data.asked, toSend]);
    const isWanted = data.asked || !isEmpty(toSend);
    if (isWanted && report !== lastReport) tell("kept", { answers: toSend });
    lastReport = report;
  }

  // Forgetting

  // Earlier addresses still hold forgotten answers, which this tab's Back must not store again. So
  // the tab notes under this key the time of the latest answer that it has forgotten.
  const forgottenKey = `${name} forgotten`;
  let isForgotten = false;

  function reportForgotten() {
    isForgotten = true;
    tell("forgotten");
  }

  function forget() {
    const latest = Math.max(0, ...timesOf(instance.data.answers));
    sessionStorage.setItem(forgottenKey, latest);
    localStorage.removeItem(name);
    reportForgotten();
  }

  function isBackAtForgottenAnswers() {
    const forgottenUntil = sessionStorage.getItem(forgottenKey);
    if (!forgottenUntil) return false;
    const times = timesOf(instance.data.answers);
    if (times.every(time => time > Number(forgottenUntil))) return false;
    if (wasOpenedByLink()) {  // the student wants these answers again
      sessionStorage.removeItem(forgottenKey);
      return false;
    }
    return true;
  }

  // Another tab has changed this student's answers.
  addEventListener("storage", event => {
    if (event.key !== name || isForgotten) return;
    if (event.newValue === null) forget();
    else exchange();
  }, { signal: listening.signal });

  return function refresh() {
    if (isForgotten) return;
    if (instance.data.forget) forget();
    else if (isBackAtForgottenAnswers()) reportForgotten();
    else exchange();
  };
});

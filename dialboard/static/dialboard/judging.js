// The judging page: each choice is saved as it is made, and the keys do what the mouse does.
const findingsForm = document.getElementById("findings");
const findings = [...findingsForm.querySelectorAll("fieldset")];
const PARTS_THAT_FOLLOW = ["progress", "exits", "case-list"];
// The server takes 1,000 fields in a form.
const FINDINGS_A_SAVE = 500;

// One save at a time, so that the server gets the choices in the order in which they were made.
let saving = Promise.resolve();
let savesUnderWay = 0;

function boxesOf(finding) {
  return [...finding.querySelectorAll("input")];
}

function isJudged(finding) {
  return boxesOf(finding).some((box) => box.checked);
}

function say(finding, text, failed = false) {
  const status = finding.querySelector("output");
  status.textContent = text;
  status.classList.toggle("failed", failed);
}

// It has no `submission`: the server would take a choice that is made, undone and made again for a double click.
function formFor(changed) {
  const body = new URLSearchParams({ form: "judge", stay: "" });
  body.set("csrfmiddlewaretoken", findingsForm.elements.csrfmiddlewaretoken.value);
  for (const finding of changed) {
    const boxes = boxesOf(finding);
    for (const box of boxes) {
      if (box.checked) body.append(box.name, box.value);
    }
    if (!isJudged(finding)) body.append(boxes[0].name, "undecided");
  }
  return body;
}

// Returns why the choices were not saved, or null if they were.
async function send(body) {
  let page;
  try {
    const answer = await fetch(findingsForm.action, { method: "POST", body });
    page = new DOMParser().parseFromString(await answer.text(), "text/html");
  } catch {
    return "Not saved: the server did not answer.";
  }
  const refusal = page.querySelector(".messages [role=alert]");
  if (refusal) return refusal.textContent;
  if (!page.getElementById("progress")) return "Not saved. Reload the page.";
  for (const id of PARTS_THAT_FOLLOW) document.getElementById(id).replaceWith(page.getElementById(id));
  return null;
}

function save(changed) {
  const body = formFor(changed);
  for (const finding of changed) say(finding, "Saving");
  savesUnderWay += 1;
  saving = saving.then(async () => {
    const failure = await send(body);
    savesUnderWay -= 1;
    for (const finding of changed) {
      if (failure) say(finding, failure, true);
      else say(finding, isJudged(finding) ? "Saved" : "Not judged");
    }
  });
}

function handleChoice(event) {
  const chosen = event.target;
  const finding = chosen.closest("fieldset");
  for (const box of boxesOf(finding)) {
    if (box !== chosen && (box.value === "none" || chosen.value === "none")) box.checked = false;
  }
  save([finding]);
}

function matchRestWithNone() {
  const rest = findings.filter((finding) => !isJudged(finding));
  for (const finding of rest) boxesOf(finding).at(-1).checked = true;
  while (rest.length) save(rest.splice(0, FINDINGS_A_SAVE));
}

async function goToNextCase(event) {
  if (savesUnderWay) {
    event.preventDefault();
    await saving;
    findingsForm.querySelector(".primary").click();
  }
}

// What is saved is not sent again, since another lead may have changed it since. What failed to save is.
function leaveOutSaved(event) {
  for (const finding of findings) {
    if (!finding.querySelector("output.failed")) event.formData.delete(boxesOf(finding)[0].name);
  }
}

function moveTo(place) {
  findings[Math.max(0, Math.min(place, findings.length - 1))].focus();
}

function choose(place, digit) {
  const boxes = boxesOf(findings[place]);
  const noneBox = boxes.pop();
  const box = digit === 0 ? noneBox : boxes[digit - 1];
  if (!box) return;
  box.click();
  if (box.checked) moveTo(place + 1);
}

function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const place = findings.indexOf(document.activeElement.closest("fieldset"));
  const key = event.key.toLowerCase();
  if (key === "j") moveTo(place + 1);
  if (key === "k") moveTo(place - 1);
  if (event.repeat) return;
  if (key === "n") findingsForm.querySelector(".primary").click();
  if (/^\d$/.test(key) && place >= 0) choose(place, Number(key));
}

function warnOfUnsavedChoices(event) {
  if (savesUnderWay) event.preventDefault();
}

findingsForm.addEventListener("change", handleChoice);
findingsForm.addEventListener("formdata", leaveOutSaved);
findingsForm.querySelector(".primary").addEventListener("click", goToNextCase);
document.getElementById("rest").addEventListener("click", matchRestWithNone);
document.addEventListener("keydown", handleKey);
window.addEventListener("beforeunload", warnOfUnsavedChoices);
document.getElementById("keys").hidden = false;
document.getElementById("rest").hidden = false;
(findings.find((finding) => !isJudged(finding)) ?? findings[0]).focus();

// What every page does. It is loaded before the first paint, so that a chosen theme never flashes.
const LIVE_REFRESH_MS = 2000;
// The server makes a form act once. This pause only keeps a second click from cancelling the first one's answer.
const RESEND_PAUSE_MS = 10000;

const root = document.documentElement;
const formsOnTheirWay = new Set();

function switchTheme() {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const currentTheme = root.dataset.theme ?? systemTheme;
  const nextTheme = currentTheme === "dark" ? "light" : "dark";
  root.dataset.theme = nextTheme;
  localStorage.theme = nextTheme;
  document.dispatchEvent(new Event("themechange"));
}

function handleClick(event) {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.matches("[data-theme-switch]")) switchTheme();
  if (button.matches("[data-close-message]")) button.closest(".notice").remove();
  if (button.dataset.confirm && !formsOnTheirWay.has(button.form) && !confirm(button.dataset.confirm)) {
    event.preventDefault();
  }
}

function sendOnce(event) {
  const form = event.target;
  if (!form.querySelector("[name=submission]")) return;
  if (formsOnTheirWay.has(form)) {
    event.preventDefault();
    return;
  }
  formsOnTheirWay.add(form);
  setTimeout(() => formsOnTheirWay.delete(form), RESEND_PAUSE_MS);
}

// Returns the button that Enter stands for: a form's only button, or its only primary one. Never a dangerous one.
function defaultButton(form) {
  let buttons = [...form.elements].filter((element) => element.type === "submit");
  if (buttons.length > 1) buttons = buttons.filter((button) => button.matches(".primary"));
  // A long form may show the same button twice.
  const distinctButtons = new Set(buttons.map((button) => button.outerHTML));
  if (distinctButtons.size !== 1 || buttons[0].matches(".danger")) return null;
  return buttons[0];
}

// Left alone, a browser presses a form's first button, whatever that does.
function handleEnter(event) {
  const box = event.target;
  if (event.key !== "Enter" || event.isComposing) return;
  if (!box.matches("form[method=post] :is(input:not([type=file]), select)")) return;
  event.preventDefault();
  if (box.matches("input")) defaultButton(box.form)?.click();
}

// The server refuses a large file too, but only after the upload, and on a page that has lost the form.
function checkFileSize(event) {
  const box = event.target;
  if (!box.matches("input[data-max-bytes]")) return;
  const limit = Number(box.dataset.maxBytes);
  const isTooLarge = box.files.length > 0 && box.files[0].size > limit;
  box.setCustomValidity(isTooLarge ? `This file is over the limit of ${limit >> 20} MB.` : "");
  if (isTooLarge) box.reportValidity();
}

function showRefusedForm() {
  const form = document.querySelector("[data-refused]")?.closest("form");
  if (!form) return;
  form.closest("details")?.setAttribute("open", "");
  const field = form.querySelector("[aria-invalid=true]:not([type=hidden])");
  // A field that is made of many boxes marks none of them as invalid.
  const place = form.querySelector(".errorlist") ?? field ?? form;
  place.scrollIntoView({ block: "center" });
  field?.focus({ preventScroll: true });
}

// A text box has no line numbers, so the line at fault is selected in it.
function selectLineAtFault() {
  const form = document.querySelector("[data-select-line]");
  if (!form) return;
  const box = form.querySelector("textarea");
  const lines = box.value.split("\n").slice(0, Number(form.dataset.selectLine));
  const end = lines.join("\n").length;
  box.setSelectionRange(end - lines.at(-1).length, end);
  box.focus();
}

// A part marked `data-live` shows work under way. It is fetched again until it loses the mark.
async function refreshLivePart() {
  const part = document.querySelector("[data-live]");
  if (!part || document.hidden || part.contains(document.activeElement)) return;
  const answer = await fetch(location.href).catch(() => null);
  if (!answer?.ok) return;
  const freshPage = new DOMParser().parseFromString(await answer.text(), "text/html");
  const freshPart = freshPage.getElementById(part.id);
  if (freshPart) part.replaceWith(freshPart);
}

if (localStorage.theme) root.dataset.theme = localStorage.theme;
document.addEventListener("click", handleClick);
document.addEventListener("submit", sendOnce);
document.addEventListener("change", checkFileSize);
document.addEventListener("keydown", handleEnter);
document.addEventListener("DOMContentLoaded", showRefusedForm);
document.addEventListener("DOMContentLoaded", selectLineAtFault);
window.addEventListener("pageshow", () => formsOnTheirWay.clear());
setInterval(refreshLivePart, LIVE_REFRESH_MS);

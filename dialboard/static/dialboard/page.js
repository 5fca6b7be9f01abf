// Loaded before the first paint, so that a chosen theme never flashes.
const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();

  if (event.target.closest("[data-theme-switch]")) {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = localStorage.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    document.dispatchEvent(new Event("themechange"));
  }
});

// A text box has no line numbers, so the line at fault is selected in it.
document.addEventListener("DOMContentLoaded", () => {
  const form = document.querySelector("[data-select-line]");
  if (!form) return;
  const box = form.querySelector("textarea");
  const lines = box.value.split("\n").slice(0, Number(form.dataset.selectLine));
  const end = lines.join("\n").length;
  box.setSelectionRange(end - lines.at(-1).length, end);
  box.focus();
});

// A part marked `data-live` shows work under way. It is fetched again until it loses the mark.
setInterval(async () => {
  const part = document.querySelector("[data-live]");
  if (!part || document.hidden || part.contains(document.activeElement)) return;
  const answer = await fetch(location.href).catch(() => null);
  const fresh = answer?.ok && new DOMParser().parseFromString(await answer.text(), "text/html").getElementById(part.id);
  if (fresh) part.replaceWith(fresh);
}, 2000);

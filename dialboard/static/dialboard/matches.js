// The keys of the page of matches. Each presses the control that names it in `data-key`, so all works without them.
const MOVES = { j: 1, k: -1 };

function moveFocus(card, step) {
  const cards = [...document.querySelectorAll(".match")];
  const next = card ? cards[cards.indexOf(card) + step] : cards.find(isBelowTopOfWindow);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function isBelowTopOfWindow(card) {
  return card.getBoundingClientRect().bottom > 0;
}

function isKeyOfCards(key) {
  return [...document.querySelectorAll(".match [data-key]")].some((control) => control.dataset.key === key);
}

function controlFor(key, card) {
  const controls = [...(card?.querySelectorAll("[data-key]") ?? []), ...document.querySelectorAll(".match-bar [data-key]")];
  return controls.find((control) => control.dataset.key === key);
}

function handleShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const card = document.activeElement.closest(".match");
  if (Object.hasOwn(MOVES, event.key)) {
    moveFocus(card, MOVES[event.key]);
    return;
  }
  // With no card picked, a card's key picks one, so that nothing is decided unseen.
  if (!card && isKeyOfCards(event.key)) {
    moveFocus(card, 1);
    return;
  }
  // A key that is held down would decide on cards that nobody has read.
  if (!event.repeat) controlFor(event.key, card)?.click();
}

// After an action the next card is always at the same height, clear of the message and of the bar.
function showFocusedCard() {
  document.querySelector(".match[autofocus]")?.scrollIntoView();
}

document.documentElement.classList.add("has-keys");
document.addEventListener("keydown", handleShortcut);
window.addEventListener("load", showFocusedCard);

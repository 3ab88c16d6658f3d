/** Make an element. Strings among its children become text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(label, onclick, className = "") {
  return Object.assign(element("button", className, label), { type: "button", onclick });
}

/** Make an element whose changes a screen reader announces, as an "alert" or a "status". */
export function announced(role, tag, className) {
  const made = element(tag, className);
  made.setAttribute("role", role);
  return made;
}

/** Return the JSON in a script element, which the build wrote, or null if there is none. */
export const dataIn = (script) => JSON.parse(script?.textContent ?? "null");

export { typeset } from "./typesetting.js";

/** Put text on the clipboard, and let the button say so for a moment. */
export async function copy(text, button) {
  await navigator.clipboard.writeText(text);
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
}

/** Call `action` once, when the target first comes near the screen. */
export function whenNear(target, action) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      action();
    },
    { rootMargin: "600px" },
  );
  observer.observe(target);
}

/** Wire each button that has a data-action to the action of that name. */
export function onActions(root, actions) {
  for (const button of root.querySelectorAll("[data-action]")) {
    button.addEventListener("click", actions[button.dataset.action]);
  }
}

/** Write a number with about as many significant digits as asked for, and a true minus sign. */
export function formatNumber(value, digits = 4) {
  const size = Math.abs(value);
  const text =
    size !== 0 && (size < 1e-4 || size >= 1e7)
      ? Number(value.toPrecision(digits)).toExponential()
      : String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
  return text.replace("-", "−");
}

// An explorer's controls, one for each of KINDS in bandit_lib/widgets/controls.py.
// Each makes its `parts`, `show`s a value, and `write`s or `parse`s it as text for links.
// `parse` returns undefined for any text that the control itself could not have produced.
import { button, element, formatNumber } from "./dom.js";
import { onSlide } from "./sliding.js";

/** Return a label and the input that it names. */
function labelled(tag, { id, name, label }, properties) {
  const input = Object.assign(element(tag), { id, name, autocomplete: "off" }, properties);
  return [Object.assign(element("label", "", label), { htmlFor: id }), input];
}

/** Not `disabled`, which would throw away a keyboard user's place. */
function allow(button, allowed) {
  button.setAttribute("aria-disabled", !allowed);
}

function slider(spec, change) {
  const { min, max, step, base } = spec;
  const [label, input] = labelled("input", spec, { type: "range", min, max, step });
  const readout = element("span", "readout");
  const position = (value) => (base ? Math.log(value) / Math.log(base) : value);
  const read = () => (base ? base ** input.valueAsNumber : input.valueAsNumber);
  const write = (value) => String(Number(value.toPrecision(10)));
  const say = (value) => formatNumber(value, base ? 3 : 7);
  let shown;
  const show = (value) => {
    input.value = position((shown = value));
    input.setAttribute("aria-valuetext", (readout.textContent = say(value)));
  };
  onSlide(input, () => change(read()), () => show(shown));
  return {
    parts: [label, readout, input],
    show,
    say,
    write,
    parse(text) {
      const at = text.trim() ? position(Number(text)) : NaN;
      if (!(at >= min - 1e-8 && at <= max + 1e-8)) return undefined;
      if (text === write(spec.value)) return spec.value;
      input.value = at; // the browser moves it to the nearest step
      return read();
    },
  };
}

function stepper(spec, change) {
  const inner = slider(spec, change);
  const [label, readout, input] = inner.parts;
  const advance = (steps) => change(Math.min(spec.max, Math.max(0, input.valueAsNumber + steps)));
  const [back, next] = [button("Back", () => advance(-1)), button("Next", () => advance(1))];
  return {
    ...inner,
    parts: [label, readout, input, back, next],
    advance,
    show(value) {
      inner.show(value);
      readout.textContent = `${value} of ${spec.max}`;
      allow(back, value > 0);
      allow(next, value < spec.max);
    },
  };
}

function dropdown(spec, change) {
  const [label, select] = labelled("select", spec);
  select.append(...spec.options.map((option) => element("option", "", option)));
  select.oninput = select.onchange = () => change(select.selectedIndex);
  return {
    parts: [label, select],
    show: (index) => (select.selectedIndex = index),
    write: (index) => spec.options[index],
    parse: (text) => (spec.options.includes(text) ? spec.options.indexOf(text) : undefined),
  };
}

function checkbox(spec, change) {
  const [label, input] = labelled("input", spec, { type: "checkbox" });
  input.oninput = () => change(input.checked);
  return {
    parts: [input, label],
    show: (value) => (input.checked = value),
    say: (value) => (value ? "yes" : "no"),
    write: String,
    parse: (text) => (["true", "false"].includes(text) ? text === "true" : undefined),
  };
}

function presses(spec, change) {
  let [pressed, open] = [[], true];
  const press = (index) => open && change([...pressed, index]);
  const buttons = spec.options.map((text, index) => button(text, () => press(index)));
  const group = element("span", "", ...buttons);
  group.setAttribute("role", "group");
  group.setAttribute("aria-label", spec.label);
  return {
    parts: [element("span", "", spec.label), group],
    spends: true, // a press cannot be taken back, so none may go unseen
    show(value, mustWait) {
      [pressed, open] = [value, value.length < spec.limit && !mustWait];
      for (const button of buttons) allow(button, open);
    },
    say: (value) => `${value.length} of ${spec.limit}`,
    write: (value) => value.join("-"),
    parse(text) {
      const value = /^\d+(-\d+)*$/.test(text) ? text.split("-").map(Number) : null;
      const allowed = value?.length <= spec.limit && value.every((index) => index in buttons);
      return allowed ? value : undefined;
    },
  };
}

const KINDS = { slider, stepper, dropdown, checkbox, presses };

/** The controls are made as the page is parsed, so that nothing jumps later. */
export class ExplorerControls extends HTMLElement {
  onmove = () => {};

  connectedCallback() {
    if (this.controls) return;
    const { name, controls } = JSON.parse(this.parentElement.dataset.explorer);
    this.controls = controls.map((spec) => {
      const id = `${name}-${spec.name}-control`;
      const made = KINDS[spec.kind]({ ...spec, id }, (value) => this.onmove(control, value));
      const control = { say: made.write, ...spec, ...made };
      this.append(element("div", `control control-${spec.kind}`, ...made.parts));
      control.show(spec.value);
      return control;
    });
  }
}

/** The sample's number. It has no input of its own, but links carry it like the others. */
export const SEED = {
  name: "seed",
  label: "Sample",
  value: 0,
  show() {},
  say: String,
  write: String,
  parse: (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined),
};

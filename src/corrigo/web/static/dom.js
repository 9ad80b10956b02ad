// Builds elements. Text only ever becomes text nodes, and the page's policy forbids parsing any as HTML.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.button.quiet", { href, onclick }, "Text", child)`. The attributes are optional, and blank children dropped. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);
export const svg = (selector, ...rest) => build((tag) => document.createElementNS(SVG, tag), selector, rest);

function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (isBlank(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => !isBlank(child)));
  return element;
}

const isBlank = (value) => value === null || value === undefined || value === false;

export const href = (page, parameters) => `#/${page}${parameters ? `?${new URLSearchParams(parameters)}` : ""}`;

/** Shows the page at this address, and draws it anew if it is the current one. */
export function go(address = location.hash) {
  if (address === location.hash) dispatchEvent(new Event("redraw"));
  else location.hash = address;
}

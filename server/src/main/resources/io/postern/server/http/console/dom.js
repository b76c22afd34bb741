// Builds elements. A string always becomes a text node, so nothing from a user is read as markup.

const present = (child) => child !== false && child !== undefined;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element[name] = value;
    } else if (present(value)) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  element.append(...children.flat(2).filter(present));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * Like replaceChildren, but keeps the nodes it can, and with them focus, clicks and animation.
 * A node with a data-key stands for the same thing wherever it moves. Others go by their place.
 */
export function patch(parent, ...children) {
  const identity = (node, place) => `${node.nodeName} ${node.dataset?.key ?? `#${place}`}`;
  const old = new Map([...parent.childNodes].map((node, place) => [identity(node, place), node]));
  const nodes = children.filter(present).map((model, place) => {
    const node = old.get(identity(model, place));
    old.delete(identity(model, place));
    return node ? update(node, model) : model;
  });
  const kept = new Set(nodes);
  [...parent.childNodes].filter((node) => !kept.has(node)).forEach((node) => node.remove());
  arrange(parent, nodes);
}

/** Moving a node would take its focus away, so the others move around the one that has it. */
function arrange(parent, nodes) {
  nodes.forEach((node, place) => {
    if (node.contains(document.activeElement)) {
      while (parent.childNodes[place] !== node) parent.append(parent.childNodes[place]);
    } else if (parent.childNodes[place] !== node) {
      parent.insertBefore(node, parent.childNodes[place] ?? null);
    }
  });
}

function update(node, model) {
  if (!(node instanceof Element)) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  node.onclick = model.onclick;
  if (node instanceof HTMLInputElement) node.checked = model.checked;
  patch(node, ...model.childNodes);
  return node;
}

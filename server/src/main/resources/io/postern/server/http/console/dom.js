// Builds elements. A string always becomes a text node, so nothing from a user is read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element[name] = value;
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  element.append(...children.flat(2).filter((child) => child !== false && child !== undefined));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Like replaceChildren, but keeps the nodes it can, and with them focus, clicks and animation. */
export function patch(parent, ...fresh) {
  const old = [...parent.childNodes];
  old.slice(fresh.length).forEach((node) => node.remove());
  fresh.forEach((node, i) => {
    if (!old[i]) {
      parent.append(node);
    } else if (old[i].nodeName !== node.nodeName) {
      old[i].replaceWith(node);
    } else if (node instanceof Element) {
      update(old[i], node);
    } else if (old[i].data !== node.data) {
      old[i].data = node.data;
    }
  });
}

function update(element, model) {
  for (const name of element.getAttributeNames()) {
    if (!model.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  element.onclick = model.onclick;
  patch(element, ...model.childNodes);
}

// Repairs for a sketch that was written for a web page of its own.

/** Makes each element that the sketch looks for. Returns a function that calls the handlers that wait for the page to load. */
function repairPage(job, channel) {
  const { body } = document;
  function standIn(id) {
    channel.repair(`no such element: ${shorten(id)}`);
    return body.appendChild(Object.assign(document.createElement("div"), { id }));
  }
  const idIn = (selector) => `${selector}`.replace(/^[#.]/, "");
  // p5 looks for elements too, and must be told the truth.
  const isAskedFor = (id) => job.source.includes(id) && !id.startsWith("defaultCanvas");

  for (const name of ["getElementById", "querySelector"].filter((each) => job.traits.calls.includes(each))) {
    wrap(document, name, (find, selector) => find(selector) ?? (isAskedFor(idIn(selector)) ? standIn(idIn(selector)) : null));
  }
  if (job.traits.calls.includes("select")) {
    wrapGlobal("select", (select, ...args) => select(...args) ?? new p5.Element(standIn(idIn(args[0])), p5.instance));
  }
  if (job.traits.calls.includes("parent")) {
    wrap(p5.Element.prototype, "parent", (parent, ...args) => {
      if (typeof args[0] === "string" && !document.getElementById(idIn(args[0]))) standIn(idIn(args[0]));
      return parent(...args);
    });
  }

  const handlers = [];
  for (const target of job.traits.calls.includes("addEventListener") ? [window, document] : []) {
    wrap(target, "addEventListener", (listen, type, ...rest) => (/^(load|DOMContentLoaded)$/.test(type) ? void handlers.push(rest[0]) : listen(type, ...rest)));
  }
  return () => {
    for (const handler of [...handlers, window.onload].filter((each) => typeof each === "function")) {
      channel.repair("waits for the page to load");
      handler({});
    }
  };
}

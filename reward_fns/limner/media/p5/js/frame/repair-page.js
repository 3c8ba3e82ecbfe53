// A sketch that was written for a web page looks for that page's elements. Each is made when it is asked for.

function repairPage(job, channel) {
  const { body } = document;
  function standIn(id) {
    channel.repair(`no such element: ${brief(id)}`);
    return body.appendChild(Object.assign(document.createElement("div"), { id }));
  }
  const idIn = (selector) => `${selector}`.replace(/^[#.]/, "");
  // p5 looks for elements too, and must be told the truth.
  const isAskedFor = (id) => job.source.includes(id) && !id.startsWith("defaultCanvas");

  for (const name of ["getElementById", "querySelector"].filter((each) => job.facts.calls.includes(each))) {
    wrap(document, name, (find, selector) => find(selector) ?? (isAskedFor(idIn(selector)) ? standIn(idIn(selector)) : null));
  }
  if (job.facts.calls.includes("select")) {
    wrapGlobal("select", (select, ...args) => select(...args) ?? new p5.Element(standIn(idIn(args[0])), p5.instance));
  }
  if (job.facts.calls.includes("parent")) {
    wrap(p5.Element.prototype, "parent", (parent, ...args) => {
      if (typeof args[0] === "string" && !document.getElementById(idIn(args[0]))) standIn(idIn(args[0]));
      return parent(...args);
    });
  }
}

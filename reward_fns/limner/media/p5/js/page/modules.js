// Module syntax in a sketch, which runs as a plain script with p5 and p5.brush already loaded.

const parseStatements = (text) => acorn.parse(text, { ecmaVersion: "latest" }).body;

/** What stands in for an import: a variable for each name that is not already the library's global. */
function importAsVariables({ source, specifiers }) {
  const library = /brush/i.test(source.value) ? "brush" : /\bp5\b/i.test(source.value) ? "p5" : null;
  const renamed = specifiers.filter(({ local }) => library && local.name !== library);
  return renamed.flatMap(({ local, imported }) => {
    const member = imported && imported.name !== "default" ? `[${JSON.stringify(imported.name ?? imported.value)}]` : "";
    return parseStatements(`var ${local.name} = ${library}${member};`);
  });
}

function exportAsDeclaration({ declaration }) {
  if (!declaration) return [];
  return declaration.id === null || !declaration.type.endsWith("Declaration") ? [] : [declaration];
}

/** Removes `import` and `export` from the program. Returns whether there was any. */
function removeModuleSyntax(program) {
  const isModuleSyntax = (node) => /^(Import|Export\w+)Declaration$/.test(node.type);
  const found = program.body.some(isModuleSyntax);
  program.body = program.body.flatMap((node) => {
    if (!isModuleSyntax(node)) return [node];
    return node.type === "ImportDeclaration" ? importAsVariables(node) : exportAsDeclaration(node);
  });
  return found;
}

// Which declaration each name in a syntax tree refers to.

const isFunction = (node) => /^(FunctionDeclaration|FunctionExpression|ArrowFunctionExpression)$/.test(node.type);
const isLoop = (node) => /^(For|ForIn|ForOf|While|DoWhile)Statement$/.test(node.type);

/** Calls `visit(child, key)` for each node directly below `node`. What it returns, if anything, replaces the child. */
function eachChild(node, visit) {
  for (const key of Object.keys(node)) {
    const value = node[key];
    if (Array.isArray(value)) node[key] = value.map((item) => (item?.type ? (visit(item, key) ?? item) : item));
    else if (value?.type) node[key] = visit(value, key) ?? value;
  }
}

/** The identifiers that a declaration or an assignment to `pattern` sets. */
function targetsOf(pattern) {
  switch (pattern?.type) {
    case "Identifier": return [pattern];
    case "ArrayPattern": return pattern.elements.flatMap(targetsOf);
    case "ObjectPattern": return pattern.properties.flatMap((part) => targetsOf(part.value ?? part));
    case "AssignmentPattern": return targetsOf(pattern.left);
    case "RestElement": return targetsOf(pattern.argument);
    default: return [];
  }
}

/**
 * Returns a Map from each identifier that names a variable to {binding, declares, writes, topLevel}.
 * A binding is {kinds, written}, with one kind for each of its declarations. Globals have no binding.
 */
function analyse(program) {
  const uses = new Map();
  const declaring = new Set();
  const writing = new Set();
  const newScope = (parent, ownsVars) => ({ parent, ownsVars, names: new Map() });
  const root = newScope(null, true);

  function declare(pattern, kind, scope) {
    while (kind === "var" && !scope.ownsVars) scope = scope.parent;
    for (const id of targetsOf(pattern)) {
      if (!scope.names.has(id.name)) scope.names.set(id.name, { kinds: [], written: false, global: scope === root });
      scope.names.get(id.name).kinds.push(kind);
      declaring.add(id);
    }
  }

  function walk(node, scope, parent, topLevel) {
    if (node.type === "Identifier") return void uses.set(node, { scope, topLevel });
    if (node.type === "FunctionDeclaration") declare(node.id, "function", scope);
    if (node.type === "ClassDeclaration") declare(node.id, "class", scope);
    if (node.type === "VariableDeclaration") for (const part of node.declarations) declare(part.id, node.kind, scope);
    if (/^(AssignmentExpression|UpdateExpression|ForInStatement|ForOfStatement)$/.test(node.type)) {
      for (const id of targetsOf(node.left ?? node.argument)) writing.add(id);
    }
    if (node.type === "Property" && node.shorthand) {
      node.shorthand = false; // The value may be rewritten, and the key must stay.
      node.key = { type: "Identifier", name: node.key.name };
    }
    if (/^(Function|Class)Expression$/.test(node.type) && node.id) declare(node.id, "self", (scope = newScope(scope)));
    if (isFunction(node)) {
      scope = newScope(scope, true);
      for (const parameter of node.params) declare(parameter, "parameter", scope);
    } else if (node.type === "CatchClause") {
      declare(node.param, "parameter", (scope = newScope(scope)));
    } else if (isLoop(node) || node.type === "SwitchStatement" || node.type === "StaticBlock") {
      scope = newScope(scope);
    } else if (node.type === "BlockStatement" && !isFunction(parent) && parent.type !== "CatchClause") {
      scope = newScope(scope);
    }
    const inside = topLevel && !isFunction(node) && node.type !== "ClassBody";
    eachChild(node, (child, key) => {
      const plainName = key === "label" || key === "meta" || ((key === "key" || key === "property") && !node.computed);
      if (!plainName && !(key === "id" && node.type === "FunctionDeclaration")) walk(child, scope, node, inside);
    });
  }

  walk(program, root, null, true);
  for (const [id, use] of uses) {
    let scope = use.scope;
    while (scope && !scope.names.has(id.name)) scope = scope.parent;
    Object.assign(use, { binding: scope?.names.get(id.name), declares: declaring.has(id), writes: writing.has(id) });
    if (use.binding && use.writes) use.binding.written = true;
  }
  return uses;
}

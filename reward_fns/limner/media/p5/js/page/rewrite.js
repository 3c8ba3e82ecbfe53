// Repairs on the syntax tree. The result calls into `guard` (frame/guard.js), which decides the rest from values.

const GUARD = "$limner";
const MAX_STRING = 512; // characters in one literal, spaces and shader source aside
const MAX_NUMBERS = 2048; // in one array literal, nested ones included
const FIELDS = ["curved", "truncated", "zigzag", "waves", "seabed"]; // p5.brush 1's own
const COLOUR_CALL = /^(fill|stroke|background|color|tint|set|wash)$/;

// Declaring a name twice is an error that we repair, so the parser must let it through.
const LenientParser = acorn.Parser.extend((Parser) => class extends Parser { declareName() {} });

const identifier = (name) => ({ type: "Identifier", name });
const literal = (value) => ({ type: "Literal", value });
const statement = (expression) => ({ type: "ExpressionStatement", expression });
const block = (body) => ({ type: "BlockStatement", body });
const asBlock = (node) => (node.type === "BlockStatement" ? node : block([node]));
const assignment = (left, right) => statement({ type: "AssignmentExpression", operator: "=", left, right });
const thunk = (body) => ({ type: "ArrowFunctionExpression", params: [], expression: true, body });
const guardMember = (name) => ({ type: "MemberExpression", object: identifier(GUARD), property: identifier(name) });
const guardCall = (name, ...args) => ({ type: "CallExpression", callee: guardMember(name), arguments: args });
const letDeclaration = (names) => ({
  type: "VariableDeclaration",
  kind: "let",
  declarations: names.map((name) => ({ type: "VariableDeclarator", id: identifier(name), init: null })),
});

function countNumbers(node) {
  if (node?.type === "ArrayExpression") return node.elements.reduce((sum, item) => sum + countNumbers(item), 0);
  return typeof (node?.argument ?? node)?.value === "number" ? 1 : 0;
}

const isData = (text) =>
  /^\s*data:\w+\//i.test(text) || (text.replace(/\s/g, "").length > MAX_STRING && !/\bvoid\s+main\b/.test(text));

/**
 * Returns {source, repairs, traits}. `source` is a function of the guard that runs the sketch's top level and returns
 * its preload, setup and draw. `traits` is what the frame needs to know of its text beforehand.
 * `known` holds the Sets `globals`, `p5`, `p5Functions` and `brush`.
 */
function rewrite(code, known) {
  const program = LenientParser.parse(code, { ecmaVersion: "latest", locations: true, allowImportExportEverywhere: true });
  const repairs = new Set(removeModuleSyntax(program) ? ["module syntax"] : []);
  const uses = analyse(program);
  const calls = new Set(); // functions and methods, by name
  const freeCalls = new Set(); // those that nothing declares
  const mentioned = new Set();
  const brushMembers = new Set();
  const implicit = new Set(); // assigned without a declaration
  const declared = new Set(); // bindings whose `let` is already written out
  const mayBeMissing = new Set(); // bindings computed from a name that may not exist
  let openTries = 0; // the sketch's own `try` blocks around the node that is being rewritten
  let passesBrush = false; // whether `brush` is used other than as `brush.name`

  for (const [id, use] of uses) {
    if (id.name.startsWith(GUARD)) throw new SyntaxError(`${id.name} is a reserved name`);
    mentioned.add(id.name);
    if (!use.binding && use.writes) implicit.add(id.name);
    if (!use.binding && !use.writes && use.topLevel && known.p5.has(id.name)) repairs.add("p5 used outside setup()");
    if (use.binding?.written && use.binding.kinds.includes("const")) repairs.add(`assigned to constant: ${id.name}`);
    const kinds = use.binding?.kinds ?? [];
    if (kinds.length > 1 && (kinds.includes("let") || kinds.includes("const"))) repairs.add(`redeclared: ${id.name}`);
    // In a browser, p5 would replace this function with its own.
    if (use.binding?.global && kinds[0] === "function" && known.p5Functions.has(id.name)) {
      repairs.add(`shadows p5: ${id.name}`);
    }
  }

  const isFree = (id) => uses.has(id) && !uses.get(id).binding && !known.globals.has(id.name);
  const isBareCall = (id) => isFree(id) && !implicit.has(id.name) && known.brush.has(id.name);
  const mayShadow = (id) => {
    const binding = uses.get(id)?.binding;
    return binding ? binding.kinds.some((kind) => kind !== "function") : uses.has(id) && implicit.has(id.name);
  };

  /** The names that evaluating `node` is sure to read and that may have no value, unless it assigns them first. */
  function namesAtRisk(node, found = [], assigned = new Set()) {
    if (node.type === "Identifier") {
      const use = uses.get(node);
      if (use?.writes) assigned.add(node.name);
      const reads = use && !use.declares && !assigned.has(node.name);
      if (reads && (isFree(node) || mayBeMissing.has(use.binding))) found.push(node);
    } else if (!isFunction(node) && node.type !== "ClassBody" && node.operator !== "typeof") {
      eachChild(node, (child, key) => {
        const optional = /^(consequent|alternate)$/.test(key) || (key === "right" && node.type === "LogicalExpression");
        if (!optional && !(key === "callee" && isBareCall(child))) namesAtRisk(child, found, assigned);
      });
    }
    return found;
  }

  function attempt(body, origin, onFailure = []) {
    const error = identifier(`${GUARD}Error`);
    const skip = statement(guardCall("skip", error, literal(origin.loc?.start.line ?? 1), literal(openTries > 0)));
    const handler = { type: "CatchClause", param: error, body: block([skip, ...onFailure]) };
    return { type: "TryStatement", block: block(body), handler };
  }

  // Names that may be missing are read first, so a skipped statement has no effect at all, not even on random().
  const readFirst = (names) => names.map((id) => statement(expression(id)));

  /** `const a = f()` becomes `let a; try { a = f() }`, which lets a declaration be skipped or repeated. */
  function declaration(node) {
    return node.declarations.flatMap((part) => {
      const targets = targetsOf(part.id);
      const fresh = targets.filter((id) => {
        const { binding } = uses.get(id);
        const lexical = binding.kinds.every((kind) => kind === "let" || kind === "const");
        return lexical && !declared.has(binding) && declared.add(binding);
      });
      const names = (node.kind === "var" ? targets : fresh).map((id) => id.name);
      const head = names.length ? [{ ...letDeclaration(names), kind: node.kind === "var" ? "var" : "let" }] : [];
      if (!part.init) return head;
      const atRisk = namesAtRisk(part.init);
      const body = [...readFirst(atRisk), assignment(expression(part.id), value(part.init))];
      const lost = atRisk.length ? targets.filter((id) => uses.get(id).binding.kinds.length === 1) : [];
      for (const id of lost) mayBeMissing.add(uses.get(id).binding);
      return [...head, attempt(body, part, lost.map((id) => assignment(identifier(id.name), guardMember("missing"))))];
    });
  }

  function statements(list) {
    // Functions are hoisted, so they go last, when it is known which variables may be missing.
    const done = list.map((node) => {
      if (node.directive) return [];
      if (node.type === "FunctionDeclaration") return null;
      if (node.type === "VariableDeclaration") return declaration(node);
      if (/^(ClassDeclaration|(Return|Break|Continue|Empty)Statement)$/.test(node.type)) return [expression(node)];
      const first = node.type === "ExpressionStatement" ? readFirst(namesAtRisk(node)) : [];
      return [attempt([...first, expression(node)], node)];
    });
    return done.flatMap((nodes, index) => nodes ?? [expression(list[index])]);
  }

  function withoutData(node) {
    const text = node.type === "TemplateElement" ? node.value.raw : node.type === "Literal" && node.value;
    const data = typeof text === "string" ? isData(text) : countNumbers(node) > MAX_NUMBERS;
    if (!data) return null;
    repairs.add("embedded data removed");
    if (node.type === "ArrayExpression") return { ...node, elements: [] };
    return node.type === "Literal" ? literal("") : { ...node, value: { raw: "" } };
  }

  const isIndexing = (node) => node.type === "MemberExpression" && node.computed && node.object.type !== "Super";

  /** Rewrites a value that is stored or passed on, and so may be a colour from a list. */
  function value(node, read = "item") {
    if (!isIndexing(node)) return expression(node);
    const { object, property } = expression(node);
    return guardCall(read, object, property);
  }

  /** Rewrites an argument of a call that takes a colour: `list[i]`, `...list[i]` or `list[i][0]`. */
  function colourArgument(node) {
    if (node.type === "SpreadElement") return { ...node, argument: value(node.argument, "colourAt") };
    if (!isIndexing(node) || !isIndexing(node.object)) return value(node);
    return guardCall("item", value(node.object, "colourAt"), expression(node.property));
  }

  /** Rewrites any node, and returns what stands in its place. */
  function expression(node) {
    const emptied = withoutData(node);
    if (emptied) return emptied;
    if (node.type === "Identifier") {
      const use = uses.get(node);
      passesBrush ||= node.name === "brush";
      const needed = use && !use.writes && !use.declares && mayBeMissing.has(use.binding);
      return needed ? guardCall("need", identifier(node.name), literal(node.name)) : node;
    }
    if (node.type === "ImportExpression") return guardCall("need", guardMember("missing"), literal("import"));
    if (node.type === "VariableDeclaration" && node.kind === "const") node.kind = "let";
    if (isLoop(node)) node.body = asBlock(node.body);
    if (node.type === "IfStatement") {
      node.consequent = asBlock(node.consequent);
      node.alternate &&= asBlock(node.alternate);
    }
    const listKey = node.type === "SwitchCase" ? "consequent" : /^(Program|BlockStatement)$/.test(node.type) && "body";
    const called = node.type === "CallExpression" && (node.callee.name ?? node.callee.property?.name);
    if (called) calls.add(called);
    if (called && isFree(node.callee) && !implicit.has(called)) freeCalls.add(called);
    eachChild(node, (child, key) => {
      if (key === listKey) return child;
      if (key === "arguments") return COLOUR_CALL.test(called) ? colourArgument(child) : value(child);
      if (key === "right" && node.type === "AssignmentExpression") return value(child);
      if (key === "block" && node.handler) {
        openTries++;
        expression(child);
        return openTries--, child;
      }
      const asFunction = key === "callee" && node.type === "CallExpression";
      if (asFunction && isBareCall(child)) {
        brushMembers.add(child.name);
        return guardCall("bare", literal(child.name));
      }
      const asBrush = key === "object" && node.type === "MemberExpression" && child.name === "brush";
      if (asBrush) brushMembers.add(node.property.name);
      if (mayShadow(child) && (asBrush || (asFunction && known.p5Functions.has(child.name)))) {
        return guardCall("unshadow", thunk(child), literal(child.name));
      }
      return asBrush ? child : expression(child);
    });
    if (listKey) node[listKey] = statements(node[listKey]);
    if (isLoop(node) || isFunction(node)) {
      const tick = guardCall("tick");
      if (node.body.type === "BlockStatement") node.body.body.unshift(statement(tick));
      else node.body = { type: "SequenceExpression", expressions: [tick, node.body] };
    }
    return node;
  }

  const body = astring.generate(expression(program));
  // Assigning to an undeclared `color` would replace p5's own for the libraries too, so the sketch gets a copy.
  const copies = [...implicit].filter((name) => known.p5Functions.has(name) || name === "brush");
  const entries = ["preload", "setup", "draw"].map((name) => `${name}: typeof ${name} === "function" && ${name}`);
  const head = copies.map((name) => `let ${name} = ${GUARD}.original("${name}");`).join("");
  return {
    source: `(${GUARD}) => {${head}\n${body}\nreturn {${entries}};}`,
    repairs: [...repairs],
    traits: {
      paints: [...brushMembers].some((name) => name !== "load") || passesBrush,
      fields: FIELDS.filter((name) => /field/i.test(body) && (body.includes(name) || /listFields|refreshField/.test(body))),
      stops: /\bnoLoop\b/i.test(body),
      makesCanvas: /\bcreateCanvas\b/i.test(body) || freeCalls.has("size"),
      calls: [...calls],
      freeCalls: [...freeCalls],
      p5Calls: [...calls].filter((name) => known.p5Functions.has(name)),
      p5Names: [...mentioned].filter((name) => known.p5Functions.has(name)),
    },
  };
}

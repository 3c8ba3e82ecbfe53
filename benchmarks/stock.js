// Runs p5, p5.brush and a sketch in a blank page, and resolves to the canvas as soon as the sketch has finished.
async (scripts) => {
  window.mocha = true; // p5 then waits to be started
  for (const text of scripts) document.head.append(Object.assign(document.createElement("script"), { text }));
  const instance = new p5();
  const nextTask = () => new Promise((resolve) => setTimeout(resolve));
  do await nextTask();
  while (!instance._setupDone || (window.draw && !instance.frameCount));
  return instance._renderer.canvas.toDataURL();
}

// Repaints the sketch in a downloaded page, and shows its code below the picture.
(async () => {
  const { script, assets, job } = JSON.parse(document.getElementById("data").textContent);
  (0, eval)(script);
  await limner.load(assets);
  const { rejected, error } = await limner.render(job);
  for (const text of [rejected ?? error, job.code].filter(Boolean)) {
    document.body.append(Object.assign(document.createElement("pre"), { textContent: text }));
  }
  const stored = document.getElementById("stored");
  if (rejected && stored) stored.style.position = "static";
  else stored?.remove();
  document.body.dataset.painted = !rejected;
})();

tasks:
  eye:
    subjects: [an eye that looks left]
    colours: [amber, blue]
    styles: {woodcut: a woodcut print, anime: an anime drawing}
    system: Reply with one p5.js sketch.

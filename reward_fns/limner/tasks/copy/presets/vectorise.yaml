# Turn a picture into a short SVG with the same shapes, colours, proportions and transparency.
task: copy
tasks:
  copy: {medium: svg}

# The eye reward without its embedder: rendering and pixel terms only.
tasks:
  eye:
    terms: {subject: null, lettering: null, style: null, taste: null}

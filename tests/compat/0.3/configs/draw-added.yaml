version: 3
task: draw
tasks:
  draw:
    terms:
      second_subject: {use: caption_subject, weight: 0.1}
      second_craft: {use: thing_craft, weight: 0.1}
      second_count: {use: caption_count, weight: 0.1}
      second_colour: {use: caption_colour, weight: 0.1}
      second_place: {use: caption_place, weight: 0.1}
      second_attributes: {use: caption_attributes, weight: 0.1, scale: 0.02}
      second_shape: {use: plain_shape, weight: 0.1}
      second_writing: {use: writing, weight: 0.1, allowed_patches: 2}
      second_clean: {use: clean_source, weight: 0.1}
      second_required: {use: required, weight: 0.1, requirements: {max_bytes: 4000}}
      cosine: {use: cosine, weight: 0.1}

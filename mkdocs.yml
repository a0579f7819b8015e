site_name: satcausal
site_description: Causal discovery across studies that measured different variables
theme:
  font: false # so that the site asks nothing of other hosts
  features: [navigation.sections, content.code.copy]
markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      custom_templates: docs/.templates
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            # The keys of `**options` are described like parameters.
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            merge_init_into_class: true
            filters: ["!^_"]
nav:
  - index.md
  - Starting: [tutorial.md, reading-a-result.md, report.md, choosing.md, glossary.md, api.md, reference.md]
  - Input and output: [study-file.md, tables.md, tests.md, formats.md]
  - Several studies:
      - fit.md
      - integration.md
      - interventions.md
      - explaining.md
      - effects.md
      - conflicts.md
      - suggest.md
      - predict.md
      - exact.md
      - native.md
  - One data set: [learners.md, local.md, active.md, argumentation.md, streams.md]
  - Results:
      - results/index.md
      - results/accuracy.md
      - results/real.md
      - results/speed.md
      - results/questions.md
      - results/learners.md
      - results/tests.md
      - results/exact.md
      - results/streams.md
  - Measuring and developing: [simulate.md, batches.md, architecture.md, solver.md]

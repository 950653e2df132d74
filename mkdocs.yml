site_name: accgen
site_dir: build/site
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false # it would come from another host
validation:
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_bases: false
            show_source: false
nav:
  - Overview: index.md
  - Start:
      - tutorial.md
      - examples.md
      - terms.md
  - Guides:
      - transfer.md
      - published.md
      - labels.md
      - answers.md
      - evidence.md
      - regression.md
      - sharing.md
      - export.md
      - tables.md
      - python.md
      - r.md
  - Reference:
      - command.md
      - reports.md
      - python-reference.md
      - library.md
      - model-file.md
      - methods.md
  - Measurements:
      - performance.md
      - experiments.md
  - The project:
      - installing.md
      - development.md

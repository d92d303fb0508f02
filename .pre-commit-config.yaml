# The hooks use the active environment's tools, so their versions are those that CI installs.
exclude: ^(assets|tests/samples)/
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format
        language: system
        types: [python]
      - id: biome
        name: biome lint
        entry: bash tools/lint-js.sh
        language: system
        types: [javascript]
        pass_filenames: false
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        types: [python]
        pass_filenames: false

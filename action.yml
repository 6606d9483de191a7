name: finalint
description: Finds leaks, double frees and dangling pointers in Rust code that wraps C

inputs:
  args:
    description: Arguments for `finalint check`, separated by white space
    default: --format github
  wheel:
    description: The path or address of a finalint wheel. Without one, this version of the action is built with cargo.
    default: ""
  working-directory:
    description: The folder to check
    default: "."

runs:
  using: composite
  steps:
    - name: Install finalint
      shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
      run: |
        root="$RUNNER_TEMP/finalint"
        if [ -n "$WHEEL" ]; then
          python3 -m pip install --quiet --upgrade --no-deps --target "$root" "$WHEEL"
        else
          # From the action's folder, so that the checked project's rust-toolchain.toml does not choose the compiler.
          cd "$GITHUB_ACTION_PATH"
          cargo install --quiet --locked --path . --root "$root"
        fi
        echo "$root/bin" >> "$GITHUB_PATH"
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      run: |
        # `read` finds no NUL and so fails, but it has split all the lines by then, with no glob expanded.
        read -r -d '' -a arguments <<< "$ARGS" || true
        finalint check "${arguments[@]}"

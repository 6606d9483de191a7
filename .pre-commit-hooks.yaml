# A change to one file can cause a finding in another, and so can a deletion, which pre-commit does
# not pass on. So the hook takes no file names and runs once, over the whole repository.
- id: finalint
  name: finalint
  description: Finds leaks, double frees and dangling pointers in Rust code that wraps C
  language: rust
  entry: finalint check
  pass_filenames: false
  always_run: true
  # Without this it would also run for `commit-msg`, `post-checkout` and every other hook that is installed.
  # pre-commit before 3.2, which Debian 12 has, refuses the newer names such as `pre-commit`.
  stages: [commit, merge-commit, push, manual]

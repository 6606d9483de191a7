;;; finalint.el --- Run finalint's language server with Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this file, then run `M-x eglot' in a Rust buffer.  Eglot runs one server
;; for a buffer, so finalint takes the place of rust-analyzer.  To keep both, see
;; `finalint-compile'.

;;; Code:

(with-eval-after-load 'eglot
  (defvar eglot-server-programs)
  (add-to-list 'eglot-server-programs
               '((rust-mode rust-ts-mode) . ("finalint" "server"))))

(defun finalint-compile ()
  "List the findings under the current folder in a compilation buffer."
  (interactive)
  (compile "finalint check --format concise"))

(provide 'finalint)

;;; finalint.el ends here

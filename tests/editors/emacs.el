;;; emacs.el --- Take the fix through Eglot, and see the diagnostic clear  -*- lexical-binding: t -*-

(package-initialize)
(require 'rust-mode)
(require 'eglot)

(defun await (what condition)
  "Serve Eglot and Flymake until CONDITION holds, or fail naming WHAT."
  (let ((deadline (+ (float-time) 60)))
    (while (not (funcall condition))
      (when (> (float-time) deadline)
        (error "Timed out waiting for %s" what))
      ;; Batch mode is never idle, so the timers that would do this never run.
      (eglot--signal-textDocument/didChange)
      (accept-process-output nil 0.1)
      (flymake-start))))

(find-file "src/main.rs")
(apply #'eglot (eglot--guess-contact))
(await "the diagnostic" #'flymake-diagnostics)
(goto-char (apply #'min (mapcar #'flymake-diagnostic-beg (flymake-diagnostics))))
(let ((completing-read-function (lambda (_prompt actions &rest _) (caar actions)))
      (last-nonmenu-event t)
      (eglot-confirm-server-initiated-edits nil))
  (eglot-code-actions (point) (point) nil t))
(await "the diagnostics to clear" (lambda () (null (flymake-diagnostics))))
(save-buffer)

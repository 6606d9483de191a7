-- Runs finalint's language server in Neovim 0.7 or later. Copy this file to ~/.config/nvim/plugin/.

-- One server handles every project: it finds each file's package by itself.
local client

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
  group = vim.api.nvim_create_augroup("finalint", {}),
  pattern = { "*.rs", "*.c", "*.h", "finalint.toml" },
  callback = function(event)
    local config = { name = "finalint", cmd = { "finalint", "server" } }
    local running = client and vim.lsp.get_client_by_id(client)
    if running then
      vim.lsp.buf_attach_client(event.buf, client)
    elseif not event.file:match("%.[ch]$") then
      client = vim.lsp.start and vim.lsp.start(config, { bufnr = event.buf })
        or vim.lsp.start_client(config)
      if client then
        vim.lsp.buf_attach_client(event.buf, client)
      end
    end
  end,
})

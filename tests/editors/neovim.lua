-- Waits for the diagnostic of the open file, takes the fix from the menu, and waits for it to clear.

local function fail(why)
  io.stderr:write(why .. "\n")
  vim.cmd("cquit")
end

local function await(what, condition)
  if not vim.wait(60000, condition, 20) then
    fail("timed out waiting for " .. what)
  end
end

local function leak()
  for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
    local code = diagnostic.code or diagnostic.user_data.lsp.code
    if code == "overwritten-by-call" then
      return diagnostic
    end
  end
end

await("the diagnostic", function()
  return leak() ~= nil
end)
vim.api.nvim_win_set_cursor(0, { leak().lnum + 1, leak().col })
vim.ui.select = function(actions, _, choose)
  choose(actions[1], 1)
end
vim.lsp.buf.code_action()
await("the diagnostics to clear", function()
  return #vim.diagnostic.get(0) == 0
end)
vim.cmd("wq")

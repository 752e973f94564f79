if vim.fn.has("nvim-0.11") == 0 then
  vim.notify_once("Tilescope needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

local group = vim.api.nvim_create_augroup("tilescope", {})

-- Not `on_attach`, which a user's own would replace.
vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if not client or client.name ~= "tilescope" then
      return
    end
    require("tilescope.highlights").define()
    if require("tilescope.options").of(client.config).inlayHints ~= false then
      vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
    end
    require("tilescope.lenses").enable(client, event.buf)
    -- A new server does not know which listings are open.
    require("tilescope.listing").refresh(event.buf)
  end,
})

vim.api.nvim_create_user_command("TilescopeSource", function(command)
  require("tilescope.listing").open_at_cursor(command.fargs[1])
end, {
  nargs = "?",
  desc = "Show the kernel's generated source, or another listing, beside it",
  complete = function(prefix)
    return vim.tbl_filter(function(kind)
      return vim.startswith(kind, prefix)
    end, require("tilescope.listing").kinds())
  end,
})

for name, entry in pairs({
  TilescopeRun = { "run", "Run the file on the simulator, with these arguments" },
  TilescopeTests = { "runTests", "Run the tests that reach the kernel on the simulator, with these options of pytest" },
  TilescopeStop = { "stopRun", "Stop the run" },
}) do
  vim.api.nvim_create_user_command(name, function(command)
    require("tilescope.run").start(entry[1], command.fargs)
  end, { nargs = "*", desc = entry[2] })
end

vim.api.nvim_create_user_command("TilescopeDebugTest", function()
  require("tilescope.dap").debug_test(0)
end, { desc = "Debug the test at the cursor" })

if not vim.filetype.match({ filename = "kernel.hip" }) then
  vim.filetype.add({ extension = { hip = "cuda" } })
end

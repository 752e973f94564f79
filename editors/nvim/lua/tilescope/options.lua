local M = {}

--- The server's options, which a user may give as `init_options` or as `settings.tilescope`.
---@param config vim.lsp.Config|vim.lsp.ClientConfig
function M.of(config)
  local settings = vim.tbl_get(config, "settings", "tilescope") or {}
  return vim.tbl_extend("force", vim.empty_dict(), config.init_options or {}, settings)
end

return M

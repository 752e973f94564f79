local M = {}

local scopes = {
  globalMemory = { light = "#1d56c2", dark = "#7fb2ff", terminal = "Blue" },
  sharedMemory = { light = "#b4500a", dark = "#f0a972", terminal = "DarkYellow" },
  fragment = { light = "#1a7f45", dark = "#5fce8e", terminal = "DarkGreen" },
  localMemory = { light = "#0b7285", dark = "#5ccfdb", terminal = "DarkCyan" },
  barrier = { light = "#b02a6b", dark = "#f28bb8", terminal = "Red" },
  tensorMemory = { light = "#8b36c9", dark = "#c995f5", terminal = "Magenta" },
}

local function set_defaults()
  for scope, colours in pairs(scopes) do
    local style = { default = true, fg = colours[vim.o.background], ctermfg = colours.terminal }
    vim.api.nvim_set_hl(0, "@lsp.typemod.variable." .. scope, style)
  end
  vim.api.nvim_set_hl(0, "TilescopeLinked", { default = true, link = "Visual" })
end

--- Defines our groups where the user has not, now and after each change of colour scheme.
function M.define()
  set_defaults()
  local group = vim.api.nvim_create_augroup("tilescope.highlights", {})
  vim.api.nvim_create_autocmd("ColorScheme", { group = group, callback = set_defaults })
end

return M

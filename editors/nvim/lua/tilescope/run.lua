-- Runs on the simulator. The server does the work, and its findings come as diagnostics.
local M = {}

local output

local function output_buffer()
  if not (output and vim.api.nvim_buf_is_valid(output)) then
    output = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_name(output, "tilescope://run")
  end
  return output
end

function M.on_output(_, params)
  local buffer = output_buffer()
  if params.first then
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, {})
    if vim.fn.bufwinid(buffer) == -1 then
      vim.api.nvim_open_win(buffer, false, { split = "below", win = -1, height = 10 })
    end
  end
  vim.api.nvim_buf_set_text(buffer, -1, -1, -1, -1, vim.split(params.text, "\n"))
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(buffer), 0 })
  end
end

--- `command` is run, runTests or stopRun.
function M.start(command, arguments)
  local client = vim.lsp.get_clients({ name = "tilescope", bufnr = command ~= "stopRun" and 0 or nil })[1]
  if not client then
    return vim.notify("Tilescope is not attached to this buffer", vim.log.levels.WARN)
  end
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local argument = { uri = place.textDocument.uri, position = place.position, args = arguments }
  client:request("workspace/executeCommand", { command = "tilescope." .. command, arguments = { argument } }, function(err)
    if err then
      vim.notify(err.message, vim.log.levels.ERROR)
    end
  end)
end

return M

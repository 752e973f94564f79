-- Links the cursors of a source buffer and its listing. Lines count from 0, as in the protocol.
local M = {}

local namespace = vim.api.nvim_create_namespace("tilescope.link")

--- The lines of the statement at a line of the source, and those made from it; none if it made no code.
local function linked_lines(listing, line)
  local statement
  for _, other in ipairs(listing.statements) do
    local is_around = other[1] <= line and line <= other[2]
    if is_around and (not statement or other[2] - other[1] < statement[2] - statement[1]) then
      statement = other
    end
  end
  local first, last = unpack(statement or { line, line })
  local made = {}
  -- A null may be decoded as a hole, at which ipairs would stop.
  for index, origin in pairs(listing.sourceLines) do
    if type(origin) == "number" and first <= origin and origin <= last then
      table.insert(made, index - 1)
    end
  end
  table.sort(made)
  return #made > 0 and vim.fn.range(first, last) or {}, made
end

local function mark(buffer, lines)
  for _, line in ipairs(lines) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, { line_hl_group = "TilescopeLinked", strict = false })
  end
end

local function follow(buffer, lines)
  local window = vim.fn.bufwinid(buffer)
  if #lines > 0 and window ~= -1 and not vim.list_contains(lines, vim.fn.line(".", window) - 1) then
    vim.api.nvim_win_set_cursor(window, { math.min(lines[1] + 1, vim.api.nvim_buf_line_count(buffer)), 0 })
  end
end

---@param view tilescope.View
function M.clear(view)
  for _, buffer in ipairs({ view.source, view.buffer }) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
  end
end

--- Highlights both sides for the current window's cursor, and moves the other side's cursor.
---@param view tilescope.View
function M.update(view)
  M.clear(view)
  local current = vim.api.nvim_get_current_buf()
  local line = vim.fn.line(".") - 1
  if current == view.buffer then
    line = view.listing.sourceLines[line + 1]
  elseif current ~= view.source then
    return
  end
  if type(line) ~= "number" then
    return
  end
  local statement, made = linked_lines(view.listing, line)
  mark(view.source, statement)
  mark(view.buffer, made)
  if current == view.source then
    follow(view.buffer, made)
  else
    follow(view.source, statement)
  end
end

return M

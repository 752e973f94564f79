// The commands on whole lines and on several cursors.

#include "widgets/editor/text_editor.h"

#include <QApplication>
#include <QClipboard>
#include <QMimeData>

#include <ranges>

namespace tilescope {
namespace {

/// Marks a line that was copied with nothing selected, and goes back in as a line.
constexpr auto wholeLinesType = "application/x-tilescope-lines";

} // namespace

std::vector<Range> TextEditor::selections() const
{
    std::vector<Range> all;
    for (int index = 0; index < send(SCI_GETSELECTIONS); ++index)
        all.push_back({send(SCI_GETSELECTIONNSTART, index), send(SCI_GETSELECTIONNEND, index)});
    std::ranges::sort(all);
    return all;
}

std::vector<Range> TextEditor::selectedLines() const
{
    std::vector<Range> blocks;
    for (int before = -2; const Range selected : selections()) {
        const int first = send(SCI_LINEFROMPOSITION, selected.begin);
        const int last = std::max(first, send(SCI_LINEFROMPOSITION, selected.end - 1));
        if (first > std::exchange(before, last) + 1)
            blocks.push_back({send(SCI_POSITIONFROMLINE, first)});
        blocks.back().end = send(SCI_GETLINEENDPOSITION, last);
    }
    return blocks;
}

void TextEditor::carrySelections(Range block, const std::function<qsizetype()>& change)
{
    std::vector<std::array<int, 3>> inside;
    for (int index = 0; index < send(SCI_GETSELECTIONS); ++index) {
        if (block.touches(send(SCI_GETSELECTIONNSTART, index)))
            inside.push_back({index, send(SCI_GETSELECTIONNANCHOR, index), send(SCI_GETSELECTIONNCARET, index)});
    }
    const qsizetype shift = change();
    for (const auto& [index, anchor, cursor] : inside) {
        send(SCI_SETSELECTIONNANCHOR, index, std::min<qsizetype>(anchor + shift, length()));
        send(SCI_SETSELECTIONNCARET, index, std::min<qsizetype>(cursor + shift, length()));
    }
    send(SCI_SCROLLCARET);
}

void TextEditor::toggleComment()
{
    bool areComments = true;
    int column = std::numeric_limits<int>::max();
    std::vector<int> filled;
    for (const Range block : selectedLines()) {
        for (int index = send(SCI_LINEFROMPOSITION, block.begin); index <= send(SCI_LINEFROMPOSITION, block.end);
             ++index) {
            if (const QByteArray code = lineBytes(index + 1).trimmed(); !code.isEmpty()) {
                areComments = areComments && code.startsWith(m_commentMarker);
                column = std::min(column, indentation(index));
                filled.push_back(index);
            }
        }
    }
    const QByteArray prefix = m_commentMarker + ' ';
    beginUndoAction();
    for (const int index : filled) {
        const int at = areComments ? send(SCI_GETLINEINDENTPOSITION, index) : send(SCI_FINDCOLUMN, index, column);
        const qsizetype marker =
            lineBytes(index + 1).trimmed().startsWith(prefix) ? prefix.size() : m_commentMarker.size();
        replace({at, at + (areComments ? static_cast<int>(marker) : 0)}, areComments ? QByteArray() : prefix);
    }
    endUndoAction();
}

void TextEditor::moveLines(bool upwards)
{
    const std::vector<Range> blocks = selectedLines();
    if (upwards ? blocks.front().begin == 0 : blocks.back().end == length())
        return;
    beginUndoAction();
    for (const Range block : blocks) {
        // The neighbour changes sides, so the lines keep their breakpoints.
        const int other = send(SCI_LINEFROMPOSITION, upwards ? block.begin : block.end) + (upwards ? -1 : 1);
        const Range neighbour{send(SCI_POSITIONFROMLINE, other), send(SCI_GETLINEENDPOSITION, other)};
        const QByteArray text = bytesIn(neighbour);
        const QByteArray end = bytesIn(upwards ? Range{neighbour.end, block.begin} : Range{block.end, neighbour.begin});
        carrySelections(block, [&] {
            replace({block.end, upwards ? block.end : neighbour.end}, upwards ? end + text : QByteArray());
            replace({upwards ? neighbour.begin : block.begin, block.begin}, upwards ? QByteArray() : text + end);
            return (upwards ? -1 : 1) * (text.size() + end.size());
        });
    }
    endUndoAction();
}

void TextEditor::duplicateLines()
{
    const std::vector<Range> blocks = selectedLines();
    beginUndoAction();
    for (const Range block : blocks | std::views::reverse) {
        carrySelections(block, [&] {
            const QByteArray copy = lineEnd() + bytesIn(block);
            replace({block.end, block.end}, copy);
            return copy.size();
        });
    }
    endUndoAction();
}

void TextEditor::deleteLines()
{
    const std::vector<Range> blocks = selectedLines();
    beginUndoAction();
    for (const Range block : blocks | std::views::reverse)
        replace({block.begin, send(SCI_POSITIONFROMLINE, send(SCI_LINEFROMPOSITION, block.end) + 1)}, {});
    endUndoAction();
}

void TextEditor::addCursor(bool above)
{
    const int line = cursorLine() + (above ? -1 : 1);
    if (line < 1 || line > lines())
        return;
    const int column = send(SCI_GETCOLUMN, send(SCI_GETSELECTIONNCARET, 0));
    const int offset = send(SCI_FINDCOLUMN, line - 1, column);
    send(SCI_ADDSELECTION, offset, offset);
    reveal(line);
}

void TextEditor::selectNextOccurrence()
{
    const bool isWord = send(SCI_ISRANGEWORD, send(SCI_GETSELECTIONNSTART, 0), send(SCI_GETSELECTIONNEND, 0)) != 0;
    send(SCI_TARGETWHOLEDOCUMENT);
    send(SCI_SETSEARCHFLAGS, SCFIND_MATCHCASE | (isWord ? SCFIND_WHOLEWORD : 0));
    send(SCI_MULTIPLESELECTADDNEXT);
}

void TextEditor::copy()
{
    const bool isEmpty = send(SCI_GETSELECTIONEMPTY) != 0;
    QByteArrayList pieces;
    for (const Range piece : isEmpty ? selectedLines() : selections())
        pieces.append(bytesIn(piece));
    auto* data = new QMimeData;
    data->setText(QString::fromUtf8(pieces.join(lineEnd()) + (isEmpty ? lineEnd() : QByteArray())));
    if (isEmpty)
        data->setData(wholeLinesType, "1");
    QApplication::clipboard()->setMimeData(data);
}

void TextEditor::cut()
{
    copy();
    if (send(SCI_GETSELECTIONEMPTY) != 0)
        deleteLines();
    else
        send(SCI_CLEAR);
}

void TextEditor::paste()
{
    const QMimeData* data = QApplication::clipboard()->mimeData();
    const QByteArray text = data ? data->text().toUtf8().replace("\r\n", "\n").replace('\r', '\n') : QByteArray();
    const QByteArrayList pieces = text.split('\n');
    const std::vector<Range> places = selections();
    if (data && data->hasFormat(wholeLinesType) && places.size() == 1 && !hasSelectedText()) {
        const Range line = selectedLines().front();
        return carrySelections(line, [&] {
            replace({line.begin, line.begin}, pieces.join(lineEnd()));
            return pieces.join(lineEnd()).size();
        });
    }
    if (places.size() == 1 || std::ssize(places) != pieces.size())
        return CodeView::paste();
    beginUndoAction();
    for (int shift = 0, index = 0; const Range place : places) {
        replace({place.begin + shift, place.end + shift}, pieces[index]);
        shift += static_cast<int>(pieces[index].size()) - (place.end - place.begin);
        send(index++ == 0 ? +SCI_SETSELECTION : +SCI_ADDSELECTION, place.end + shift, place.end + shift);
    }
    endUndoAction();
}

} // namespace tilescope

#include "analysis/listing/device_listings.h"

#include "analysis/listing/instruction_mix.h"

#include <QDir>
#include <QRegularExpression>

namespace tilescope {
namespace {

class ListingBuilder {
public:
    explicit ListingBuilder(const QString& kind) { m_listing.kind = kind; }

    void add(const QByteArray& line, Provenance from, const QByteArray& opcode)
    {
        if (line.isEmpty() && (m_listing.sites.empty() || m_listing.text.endsWith("\n\n")))
            return;
        m_listing.text += line + '\n';
        m_listing.sourceLines.push_back(line.isEmpty() ? 0 : from.sourceLine);
        m_listing.sites.push_back(line.isEmpty() ? 0 : from.site);
        m_listing.opcodes.push_back(*m_opcodes.insert(opcode));
    }

    Listing finish()
    {
        if (m_listing.text.endsWith("\n\n")) {
            m_listing.text.chop(1);
            m_listing.sourceLines.pop_back();
            m_listing.sites.pop_back();
            m_listing.opcodes.pop_back();
        }
        m_listing.text.chop(1);
        return std::move(m_listing);
    }

private:
    Listing m_listing;
    QSet<QByteArray> m_opcodes; ///< So that equal opcodes share their bytes.
};

/// The first word of an instruction, after any predicate.
QByteArray mnemonic(const QByteArray& instruction)
{
    const char* at = instruction.constData();
    const auto skipWhile = [&at](auto matches) {
        while (*at != '\0' && matches(*at))
            ++at;
    };
    const auto isSpace = [](char c) { return c == ' ' || c == '\t' || c == '{'; };
    skipWhile(isSpace);
    if (*at == '@') {
        skipWhile([&](char c) { return !isSpace(c); });
        skipWhile(isSpace);
    }
    const char* start = at;
    skipWhile([](char c) { return isWordByte(c) || c == '.' || c == ':'; });
    const QByteArray word(start, at - start);
    return word.startsWith('.') || word.endsWith(':') ? QByteArray() : word;
}

/// Keeps the modifiers that make it a different operation: `ld.global`, `cp.async.bulk.tensor`.
QByteArray ptxOpcode(const QByteArray& instruction)
{
    static const QSet<QByteArray> significant{"global",     "shared", "local",     "param",    "async",
                                              "bulk",       "tensor", "mma_async", "mma",      "ld",
                                              "st",         "cp",     "fence",     "commit",   "commit_group",
                                              "wait_group", "arrive", "init",      "try_wait", "expect_tx"};
    const QByteArrayList parts = mnemonic(instruction).split('.');
    QByteArray opcode = parts.front();
    for (qsizetype i = 1; i < parts.size(); ++i) {
        const QByteArray part = parts[i].left(parts[i].contains(':') ? parts[i].indexOf(':') : parts[i].size());
        if (significant.contains(part) && (opcode.size() <= 4 || (part != "global" && part != "shared")))
            opcode += '.' + part;
    }
    return opcode;
}

/// ptxas labels an instruction that it has moved with the line it was moved next to. A matrix
/// instruction can only stem from one in the PTX, so where a single statement has those, it is the origin.
void reclaimMatrixInstructions(Listing& sass, const Listing& ptx)
{
    QMap<int, int> sourceLineBySite;
    for (size_t i = 0; i < ptx.opcodes.size(); ++i) {
        if (classify(ptx.opcodes[i]) == InstructionClass::Matrix)
            sourceLineBySite.insert(ptx.sites[i], ptx.sourceLines[i]);
    }
    for (size_t i = 0; sourceLineBySite.size() == 1 && i < sass.opcodes.size(); ++i) {
        if (sass.sites[i] != sourceLineBySite.firstKey() && classify(sass.opcodes[i]) == InstructionClass::Matrix) {
            sass.sites[i] = sourceLineBySite.firstKey();
            sass.sourceLines[i] = sourceLineBySite.first();
        }
    }
}

/// ptxas turns each asynchronous instruction into exactly one of its own and keeps their order, so the
/// nth in SASS is the nth in PTX, whatever line its table says. Had it laid whole blocks out in another
/// order, most of the pairs would disagree with the table, and then nothing is changed.
void pairInOrder(Listing& sass, const Listing& ptx, const QByteArray& ptxOpcode, const QByteArrayList& sassOpcodes)
{
    const auto linesWith = [](const Listing& listing, const QByteArrayList& opcodes) {
        std::vector<size_t> lines;
        for (size_t i = 0; i < listing.opcodes.size(); ++i) {
            if (opcodes.contains(listing.opcodes[i]))
                lines.push_back(i);
        }
        return lines;
    };
    const std::vector<size_t> origins = linesWith(ptx, {ptxOpcode});
    const std::vector<size_t> results = linesWith(sass, sassOpcodes);
    size_t agreeing = 0;
    for (size_t i = 0; origins.size() == results.size() && i < origins.size(); ++i)
        agreeing += sass.sites[results[i]] == ptx.sites[origins[i]] ? 1 : 0;
    for (size_t i = 0; agreeing > 0 && 2 * agreeing >= origins.size() && i < origins.size(); ++i) {
        sass.sites[results[i]] = ptx.sites[origins[i]];
        sass.sourceLines[results[i]] = ptx.sourceLines[origins[i]];
    }
}

QString unquoted(const QByteArray& name)
{
    // PTX writes the bytes that are not ASCII in octal.
    QByteArray bytes;
    for (qsizetype at = 0; at < name.size(); ++at) {
        bool isOctal = false;
        const int value = name[at] == '\\' ? name.mid(at + 1, 3).toInt(&isOctal, 8) : 0;
        at += isOctal ? 3 : name[at] == '\\' && at + 1 < name.size() ? 1 : 0;
        bytes += isOctal ? static_cast<char>(value) : name[at];
    }
    return QString::fromUtf8(bytes);
}

} // namespace

LineTable throughSource(std::shared_ptr<const Listing> source)
{
    return [source = std::move(source)](const Site& chain) {
        // probe/toolchain/cuda_tools.py gives the source this name.
        const bool isOurs = !chain.empty() && chain.front().file.endsWith(u"tilescope_kernel.cu");
        const int line = isOurs ? chain.front().line : 0;
        return line > 0 && line <= std::ssize(source->sites) ? Provenance{line, source->sites[line - 1]} : Provenance();
    };
}

bool isInstalled(const QString& file)
{
    static const QRegularExpression places(
        R"(/(?:site|dist)-packages/|^/usr/(?:local/|include/|lib/)|^/opt/(?:cuda|rocm|nvidia)|/targets/[^/]+/include/|^[^/])");
    return file.contains(places);
}

LineTable intoFiles(const QString& document, std::vector<Site>& sites)
{
    const auto before = [](const Site& a, const Site& b) {
        const auto place = [](const Location& frame) { return std::tie(frame.line, frame.file); };
        return std::ranges::lexicographical_compare(a, b, {}, place, place);
    };
    std::map<Site, int, decltype(before)> numbers(before);
    for (int number = 0; number < std::ssize(sites); ++number)
        numbers.emplace(sites[number], number);
    return [document, &sites, numbers = std::move(numbers)](Site chain) mutable {
        for (Location& frame : chain)
            frame.file = QDir::cleanPath(frame.file) == document ? document : frame.file;
        std::erase_if(chain, [&document](const Location& frame) {
            return frame.line <= 0 || (frame.file != document && isInstalled(frame.file));
        });
        const auto [known, isNew] = numbers.emplace(chain, static_cast<int>(sites.size()));
        if (isNew)
            sites.push_back(std::move(chain));
        return Provenance{0, known->second};
    };
}

Listing readPtx(const QByteArray& ptx, const LineTable& table)
{
    const QByteArrayList lines = ptx.split('\n');
    QHash<QByteArray, QString> files;
    for (const QByteArray& line : lines) {
        if (line.trimmed().startsWith(".file"))
            files.insert(line.simplified().split(' ').value(1), unquoted(line.split('"').value(1)));
    }

    ListingBuilder builder("ptx");
    QHash<QByteArray, Site> chains; // by "file line column": how that place was last inlined
    Provenance current;
    bool isInBody = false;
    bool continues = false;
    for (const QByteArray& line : lines) {
        const QByteArray code = line.trimmed();
        if (code.startsWith(".section") && code.contains(".debug"))
            break;
        if (code.startsWith(".loc\t") || code.startsWith(".loc ")) {
            const QByteArrayList fields =
                code.mid(4, code.contains("//") ? code.indexOf("//") - 4 : -1).simplified().split(',');
            const QByteArray caller = fields.back().trimmed();
            const auto frameOf = [&files](const QByteArray& place) {
                return Location{files.value(place.split(' ').front()), place.split(' ').value(1).toInt()};
            };
            const QByteArray outer = caller.startsWith("inlined_at ") ? caller.mid(caller.indexOf(' ') + 1) : "";
            Site chain = outer.isEmpty() ? Site() : chains.value(outer, {frameOf(outer)});
            chain.push_back(frameOf(fields.front()));
            current = table(*chains.insert(fields.front(), chain));
        } else if (!code.startsWith(".file") && !code.endsWith(" inline asm")) {
            // Inline assembly has unindented braces too, so only a new function ends the body.
            const bool startsFunction = code.startsWith('.') && (code.contains(".entry ") || code.contains(".func"));
            isInBody = !startsFunction && (isInBody || code == "{");
            current = startsFunction ? Provenance() : current;
            const QByteArray opcode = isInBody && !continues ? ptxOpcode(code) : QByteArray();
            continues = (continues || !opcode.isEmpty()) && !code.contains(';');
            builder.add(code.isEmpty() ? code : line, current, opcode);
        }
    }
    return builder.finish();
}

int siteOfPtxLine(const QByteArray& ptx, int line, const LineTable& table)
{
    // The table of files stands at the end, so the text cannot simply be cut there.
    const QByteArrayList lines = ptx.split('\n');
    QByteArrayList kept = lines.first(std::clamp<qsizetype>(line, 0, lines.size()));
    std::ranges::copy_if(lines, std::back_inserter(kept),
                         [](const QByteArray& text) { return text.startsWith("\t.file"); });
    const Listing listing = readPtx(kept.join('\n'), table);
    return listing.sites.empty() ? 0 : listing.sites.back();
}

Listing readSass(const QByteArray& sass, const LineTable& table, const Listing& ptx)
{
    constexpr int predicateColumns = 7;
    ListingBuilder builder("sass");
    Provenance current;
    Site chain;
    for (const QByteArray& line : sass.split('\n')) {
        const QByteArray code = line.trimmed();
        if (!code.startsWith("//## File") && !chain.empty())
            current = table(std::exchange(chain, {}));
        if (code.startsWith("//## File")) {
            // A chain is printed link by link from the innermost outwards: `File "a", line 1 inlined at "b", line 2`.
            const QByteArrayList parts = code.split('"');
            for (qsizetype i = 1; i + 1 < parts.size(); i += 2) {
                const Location frame{unquoted(parts[i]), parts[i + 1].simplified().split(' ').value(2).toInt()};
                if (chain.empty() || chain.front() != frame)
                    chain.insert(chain.begin(), frame);
            }
        } else if (const qsizetype addressEnd = code.indexOf("*/") + 2; code.startsWith("/*") && addressEnd > 2) {
            const QByteArray instruction = code.mid(addressEnd).trimmed();
            const QByteArray opcode = mnemonic(instruction).split('.').front();
            const qsizetype predicate = instruction.startsWith('@') ? instruction.indexOf(' ') + 1 : 0;
            const QByteArray gap(std::max<qsizetype>(predicateColumns - predicate, 1), ' ');
            const bool isPadding = opcode == "NOP";
            builder.add("  " + code.left(addressEnd) + gap + instruction, isPadding ? Provenance() : current,
                        isPadding ? QByteArray() : opcode);
        } else {
            current = code.startsWith(".section") ? Provenance() : current;
            builder.add(code.isEmpty() || code.endsWith(':') || code.startsWith("//") ? code : "  " + code.simplified(),
                        {}, {});
        }
    }
    Listing listing = builder.finish();
    reclaimMatrixInstructions(listing, ptx);
    pairInOrder(listing, ptx, "wgmma.mma_async", {"HGMMA", "IGMMA", "QGMMA", "BGMMA"});
    pairInOrder(listing, ptx, "cp.async.bulk.tensor", {"UTMALDG", "UTMASTG", "UTMAREDG", "UTMAPF"});
    return listing;
}

QHash<QString, Resources> readResources(const QString& log)
{
    QHash<QString, Resources> kernels;
    for (const QString& part : log.split("Compiling entry function '").mid(1)) {
        const auto number = [&part](const QString& unit) {
            return QRegularExpression("(\\d+) " + unit).match(part).captured(1).toInt();
        };
        kernels.insert(part.section('\'', 0, 0),
                       {number("registers"), number("bytes spill stores"), number("bytes spill loads"),
                        number("bytes stack frame"), number("bytes smem"), number("barriers")});
    }
    return kernels;
}

} // namespace tilescope

// Prints what Apache's C++ reader gives for: filter FILE [COLUMN_INDEX LITERAL]...
// First come all rows, then for each pair the row groups that may hold the value. The line "end" follows each.
#include <iostream>
#include <orc/ColumnPrinter.hh>
#include <orc/OrcFile.hh>

using Kind = orc::PredicateDataType;

static std::pair<Kind, orc::Literal> literalOf(const orc::Type& type, const std::string& text) {
  switch (type.getKind()) {
    case orc::FLOAT:
    case orc::DOUBLE:
      return {Kind::FLOAT, orc::Literal(std::stod(text))};
    case orc::STRING:
    case orc::VARCHAR:
    case orc::CHAR:
      return {Kind::STRING, orc::Literal(text.data(), text.size())};
    case orc::DATE:
      return {Kind::DATE, orc::Literal(Kind::DATE, std::stoll(text))};
    case orc::DECIMAL:
      return {Kind::DECIMAL, orc::Literal(orc::Int128(text), type.getPrecision(), type.getScale())};
    case orc::TIMESTAMP: {
      const int64_t time = std::stoll(text), second = 1000000000, nanos = (time % second + second) % second;
      return {Kind::TIMESTAMP, orc::Literal((time - nanos) / second, static_cast<int32_t>(nanos))};
    }
    default:
      return {Kind::LONG, orc::Literal(static_cast<int64_t>(std::stoll(text)))};
  }
}

static void print(const orc::Reader& reader, const orc::RowReaderOptions& options) {
  auto rows = reader.createRowReader(options);
  auto batch = rows->createRowBatch(1000);
  std::string line;
  auto printer = orc::createColumnPrinter(line, &rows->getSelectedType());
  while (rows->next(*batch)) {
    printer->reset(*batch);
    for (uint64_t row = 0; row < batch->numElements; row++, line.clear()) {
      printer->printRow(row);
      std::cout << line << "\n";
    }
  }
  std::cout << "end\n";
}

int main(int count, char** args) {
  auto reader = orc::createReader(orc::readLocalFile(args[1]), orc::ReaderOptions());
  print(*reader, orc::RowReaderOptions());
  for (int i = 2; i + 1 < count; i += 2) {
    const orc::Type& type = *reader->getType().getSubtype(std::stoul(args[i]));
    const auto [kind, literal] = literalOf(type, args[i + 1]);
    auto search = orc::SearchArgumentFactory::newBuilder();
    search->equals(type.getColumnId(), kind, literal);
    orc::RowReaderOptions options;
    print(*reader, options.searchArgument(search->build()));
  }
}

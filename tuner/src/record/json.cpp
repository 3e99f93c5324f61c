#include "record/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "base/enum_names.hpp"
#include "base/errors.hpp"
#include "base/json_text.hpp"
#include "base/units.hpp"
#include "record/fields.hpp"
#include "record/migration.hpp"

namespace pooltune {
namespace {

constexpr std::size_t max_list_length = 200'000;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Vector = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::same_as<T, std::string>;

template <class T>
Json encode_value(const T& value);
template <class T>
void decode_value(const Json& json, T& value);

struct Writer {
  template <class T>
  void operator()(const char* key, const T& value) {
    object[key] = encode_value(value);
  }
  Json object = Json::object();
};

/// A key that is absent keeps its default, so a field can be added without a new format version.
struct Reader {
  template <class T>
  void operator()(const char* key, T& value) {
    const auto found = object.find(key);
    try {
      if (found != object.end()) decode_value(*found, value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", key, error.what()));
    }
  }
  const Json& object;
};

template <class T>
Json encode_value(const T& value) {
  if constexpr (Scalar<T>) {
    return value;
  } else if constexpr (std::same_as<T, Seconds>) {
    return value.count();
  } else if constexpr (std::is_enum_v<T>) {
    return to_name(value);
  } else if constexpr (Optional<T>) {
    return value ? encode_value(*value) : Json();
  } else if constexpr (std::same_as<T, Unverified>) {
    return encode_value(value.reason);
  } else if constexpr (std::same_as<T, Measurement>) {
    return encode_value(*value);
  } else if constexpr (std::same_as<T, std::vector<Parameter>>) {
    auto object = Json::object();
    for (const auto& parameter : value) object[parameter.name] = parameter.value;
    return object;
  } else if constexpr (Vector<T>) {
    auto array = Json::array();
    for (const auto& element : value) array.push_back(encode_value(element));
    return array;
  } else {
    Writer writer;
    visit_fields(writer, const_cast<T&>(value));  // Writer only reads
    return std::move(writer.object);
  }
}

/// A type that several keys share is defined once, under the first of them.
template <class T>
Json generate_schema(Json& definitions, const char* key = nullptr) {
  if constexpr (Scalar<T> || std::same_as<T, Seconds>) {
    return {{"type", std::same_as<T, bool>          ? "boolean"
                     : std::integral<T>             ? "integer"
                     : std::same_as<T, std::string> ? "string"
                                                    : "number"}};
  } else if constexpr (std::is_enum_v<T>) {
    return {{"enum", list_enum_names<T>()}};
  } else if constexpr (Optional<T>) {
    auto inner = generate_schema<typename T::value_type>(definitions, key);
    if (!inner.contains("type")) return {{"anyOf", Json::array({inner, Json{{"type", "null"}}})}};
    return {{"type", Json::array({inner["type"], "null"})}};
  } else if constexpr (std::same_as<T, Unverified>) {
    return generate_schema<UnverifiedReason>(definitions, key);
  } else if constexpr (std::same_as<T, Measurement>) {
    return generate_schema<MeasurementData>(definitions, key);
  } else if constexpr (std::same_as<T, std::vector<Parameter>>) {
    return {{"type", "object"}, {"additionalProperties", {{"type", "integer"}}}};
  } else if constexpr (Vector<T>) {
    return {{"type", "array"}, {"items", generate_schema<typename T::value_type>(definitions, key)}};
  } else {
    Json object{{"type", "object"}, {"additionalProperties", false}};
    auto add_property = [&]<class Member>(const char* name, Member&) {
      object["properties"][name] = generate_schema<Member>(definitions, name);
    };
    T sample{};
    visit_fields(add_property, sample);
    if (key == nullptr) return object;
    const auto known = std::find(definitions.begin(), definitions.end(), object);
    const std::string name = known != definitions.end() ? known.key() : key;
    definitions[name] = object;
    return {{"$ref", "#/$defs/" + name}};
  }
}

void require_json_type(bool matches, const char* kind, const Json& json) {
  if (!matches) throw InputError(fmt::format("expected {}, found {}", kind, json.type_name()));
}

template <class T>
void decode_value(const Json& json, T& value) {
  if constexpr (std::same_as<T, bool>) {
    require_json_type(json.is_boolean(), "true or false", json);
    value = json.get<T>();
  } else if constexpr (std::integral<T>) {
    require_json_type(
        json.is_number_unsigned() && json.get<std::uint64_t>() <= std::uint64_t{std::numeric_limits<T>::max()},
        "a whole number in range", json);
    value = json.get<T>();
  } else if constexpr (std::same_as<T, double> || std::same_as<T, Seconds>) {
    require_json_type(json.is_number(), "a number", json);
    value = T(json.get<double>());
  } else if constexpr (std::same_as<T, std::string>) {
    require_json_type(json.is_string(), "text", json);
    value = json.get<T>();
  } else if constexpr (std::is_enum_v<T>) {
    require_json_type(json.is_string(), "a name", json);
    value = parse_enum<T>(json.get<std::string>());
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) decode_value(json, value.emplace());
  } else if constexpr (std::same_as<T, Unverified>) {
    decode_value(json, value.reason);
  } else if constexpr (std::same_as<T, std::vector<Parameter>>) {
    require_json_type(json.is_object(), "an object", json);
    for (const auto& item : json.items())
      decode_value(item.value(), value.emplace_back(make_parameter(item.key(), 0)).value);
  } else if constexpr (Vector<T>) {
    require_json_type(json.is_array(), "a list", json);
    // An empty object of 3 bytes decodes to a struct of up to 1 KiB.
    if (json.size() > max_list_length) throw InputError("more than 200,000 entries");
    using Element = typename T::value_type;
    for (const auto& element : json) {
      std::conditional_t<std::same_as<Element, Measurement>, MeasurementData, Element> decoded{};
      decode_value(element, decoded);
      value.emplace_back(std::move(decoded));
    }
  } else {
    require_json_type(json.is_object(), "an object", json);
    Reader reader{json};
    visit_fields(reader, value);
  }
}

}  // namespace

Json to_json_value(const Record& record) { return encode_value(record); }

std::string generate_record_schema() {
  Json schema{{"$schema", "https://json-schema.org/draft/2020-12/schema"}, {"title", "A pooltune record"}};
  Json definitions;
  schema.update(generate_schema<Record>(definitions));
  schema["required"] = {"schema_version", "command"};
  schema["$defs"] = definitions;
  return schema.dump(1) + "\n";
}

std::string to_json(const Record& record) {
  return encode_value(record).dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Record parse_record(std::string_view text) {
  const auto json = parse_json(text);
  const auto version = json.find("schema_version");
  if (version == json.end() || !version->is_number_unsigned() || *version == 0) {
    throw InputError("not a saved pooltune run: it has no schema_version; save one with --out FILE");
  }
  if (*version > Record::current_version) {
    throw InputError(fmt::format("saved by a newer pooltune, in format {}; this one reads up to format {}, so upgrade",
                                 version->dump(), Record::current_version));
  }
  Record record;
  decode_value(json, record);
  migrate_record(json, record);
  return record;
}

Record load_record(const Path& path) { return parse_file(path, 256 * mebibyte, parse_record); }

}  // namespace pooltune

#include "column/json_text.h"

#include "core/text.h"

#define MOST_DEPTH 256

static bool take_one_of(rs_bytes *text, const char *choices)
{
    if (text->size == 0 || text->data[0] == 0 || !strchr(choices, text->data[0])) {
        return false;
    }
    *text = (rs_bytes){text->data + 1, text->size - 1};
    return true;
}

static size_t take_all_of(rs_bytes *text, const char *choices)
{
    size_t count = 0;
    while (take_one_of(text, choices)) {
        count++;
    }
    return count;
}

static bool take_mark(rs_bytes *text, const char *mark)
{
    take_all_of(text, " \t\r\n");
    return take_one_of(text, mark);
}

static bool take_word(rs_bytes *text, const char *word)
{
    size_t size = strlen(word);
    if (text->size < size || memcmp(text->data, word, size) != 0) {
        return false;
    }
    *text = (rs_bytes){text->data + size, text->size - size};
    return true;
}

static bool take_escape(rs_bytes *text)
{
    if (!take_one_of(text, "u")) {
        return take_one_of(text, "\"\\/bfnrt");
    }
    size_t count = 0;
    while (count < 4 && take_one_of(text, "0123456789abcdefABCDEF")) {
        count++;
    }
    return count == 4;
}

static bool take_rest_of_string(rs_bytes *text)
{
    while (text->size > 0) {
        uint8_t byte = text->data[0];
        *text = (rs_bytes){text->data + 1, text->size - 1};
        if (byte == '"') {
            return true;
        }
        if (byte < 0x20 || (byte == '\\' && !take_escape(text))) {
            return false;
        }
    }
    return false;
}

static bool take_number(rs_bytes *text)
{
    const char *digits = "0123456789";
    take_one_of(text, "-");
    if ((!take_one_of(text, "0") && !take_all_of(text, digits)) ||
        (take_one_of(text, ".") && !take_all_of(text, digits))) {
        return false;
    }
    if (!take_one_of(text, "eE")) {
        return true;
    }
    take_one_of(text, "+-");
    return take_all_of(text, digits) > 0;
}

static bool take_value(rs_bytes *text, size_t depth)
{
    bool is_object = take_mark(text, "{");
    if (!is_object && !take_one_of(text, "[")) {
        return take_one_of(text, "\"") ? take_rest_of_string(text)
                                       : take_word(text, "true") || take_word(text, "false") ||
                                             take_word(text, "null") || take_number(text);
    }
    const char *close = is_object ? "}" : "]";
    if (depth == MOST_DEPTH) {
        return false;
    }
    if (take_mark(text, close)) {
        return true;
    }
    do {
        bool lacks_key = is_object && !(take_mark(text, "\"") && take_rest_of_string(text) &&
                                        take_mark(text, ":"));
        if (lacks_key || !take_value(text, depth + 1)) {
            return false;
        }
    } while (take_mark(text, ","));
    return take_mark(text, close);
}

bool rs_is_json(rs_bytes text)
{
    if (!take_value(&text, 0)) {
        return false;
    }
    take_all_of(&text, " \t\r\n");
    return text.size == 0;
}

size_t rs_json_quote(uint8_t *text, size_t size)
{
    size_t quoted_size = 2;
    for (size_t i = 0; i < size; i++) {
        quoted_size += rs_json_escaped_size(text[i]);
    }
    uint8_t *out = text + quoted_size;
    *--out = '"';
    while (size > 0) {
        static const uint8_t hex[] = "0123456789abcdef";
        uint8_t byte = text[--size];
        const uint8_t control[] = {'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 0xF]};
        size_t escaped_size = rs_json_escaped_size(byte);
        out -= escaped_size;
        memcpy(out, control, escaped_size);
        if (escaped_size < sizeof control) {
            out[escaped_size - 1] = byte;
        }
    }
    *text = '"';
    return quoted_size;
}

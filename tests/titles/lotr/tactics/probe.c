// Shows the tests what the trainer computes. It reads requests, and answers each with a line of JSON.
// The trainer's own headers are used as they are. The macros between them fix its luck and note its choices.
#include "outlook.h"
#include "network.h"
#include "evaluation.h"
#include "policy.h"
#include "novices.h"

// trainer.py lays this out alike.
static struct {
    Outlook outlook;
    Hand hands[5];
    int8_t tiles[23], tiles_left, deck_card, face;
    int8_t aid_pauses;  // a bit for each kind of pause in which the step's one aid may be used
    int32_t seed;
} request;
static int rolls_made;

static void print_numbers(const int8_t* numbers, int count) {
    for (int i = 0; i < count; i++) printf("%s%d", i ? "," : "", numbers[i]);
}
#define PRINT_LIST(numbers, count) (putchar('['), print_numbers((const int8_t*)(numbers), count), putchar(']'))
#define PRINT_FIELD(name, numbers, count) (printf("\"%s\":", name), PRINT_LIST(numbers, count), putchar(','))
#define NOTE(name, ...) \
    (printf("[\"%s\",", name), print_numbers((int8_t[]){__VA_ARGS__}, sizeof((int8_t[]){__VA_ARGS__})), printf("],"))

static Choice noted(const char* name, const Outlook* o, Choice choice) {
    return NOTE(name, o->me, choice.kind, choice.what, choice.whom), choice;
}

static Choice noted_aid(const Outlook* o, Pause pause, Choice choice) {
    // Among several rolls, what aid does depends on their order, which the trainer doesn't keep.
    int rolls = rolls_made;
    LIVING (o, s) rolls += o->rolls[s];
    if (!choice.kind || rolls > 1 || !(request.aid_pauses >> pause.kind & 1)) return (Choice){0};
    request.aid_pauses = 0, NOTE("pause", pause.kind, pause.seat, o->due ? o->events : -1);
    return noted("aid", o, choice);
}

static int noted_card(const char* caller, const Outlook* o) {
    return NOTE(strcmp(caller, "use_aid") ? "discard" : "miruvor", o->me, cheapest(o)), cheapest(o);
}

#define cast_die() (rolls_made++, request.face)
#define below(bound) ((bound) - 1)  // so a shuffle moves nothing
#define choose_aid(o, pause, wide) noted_aid(o, pause, choose_aid(o, pause, wide))
#define cheapest(o) noted_card(__func__, o)
#define choose_move(o) noted("move", o, choose_move(o))
#define choose_line(o, steps, by_ring) noted("line", o, choose_line(o, steps, by_ring))
#define choose_gandalf(o, pause) noted("gandalf", o, choose_gandalf(o, pause))
#define novice_aid(o, pause) noted_aid(o, pause, novice_aid(o, pause))
#define novice_move(o) noted("move", o, novice_move(o))
#define novice_rest(o) noted("rest", o, novice_rest(o))
#define novice_line(o, by_ring) noted("line", o, novice_line(o, by_ring))
#define novice_gandalf(o, pause, otherwise) noted("gandalf", o, novice_gandalf(o, pause, otherwise))
#include "table.h"

static void noted_payment(const Outlook* plan, const Hand* paid) {
    int s = plan->me;
    NOTE("pays", s);
    for (int i = 0; i < paid->count; i++) NOTE("card", s, paid->cards[i]);
    for (int kind = 0; kind < 3; kind++)
        if (plan->tokens[s][kind] < table.tokens[s][kind]) NOTE("token", s, kind + 1);
    if (plan->shields[s] < table.shields[s]) NOTE("shields", s, table.shields[s] - plan->shields[s]);
    if (plan->position[s] > table.position[s] || (plan->rolls[s] > table.rolls[s] && !paid->count))
        NOTE("volunteer", s);
    hand_in(plan, paid);
}

#define hand_in noted_payment
#define met(o, challenge, s) (NOTE("met", challenge), met(o, challenge, s))
#define unmet(o, challenge, s) ((o) == &table ? NOTE("unmet", challenge) : 0, unmet(o, challenge, s))
#define consider_rest(choice, o) (consider_rest(choice, o), noted("rest", o, *(choice)))
#define give_up(s, card) (NOTE("staff", s), give_up(s, card))
#include "challenges.h"
#undef give_up

#define hand_over(from, to, card) (NOTE("council", from, card, to), hand_over(from, to, card))
#include "practice.h"

static void print_table(void) {
    printf("\"table\":\"");
    for (size_t i = 0; i < sizeof table; i++) printf("%02x", ((uint8_t*)&table)[i]);
    printf("\",\"hands\":[");
    for (int s = 0; s < table.seats; s++) printf("%s", s ? "," : ""), PRINT_LIST(hands[s].cards, hands[s].count);
    printf("],"), PRINT_FIELD("discards", discards, discard_count);
}

static void show_facts(void) {
    int8_t row[CARD_KINDS];
    Outlook o = {0};
    random_state = 1;
    PRINT_FIELD("counts", COUNT + 1, PHIAL), PRINT_FIELD("colours", COLOUR + 1, PHIAL);
    PRINT_FIELD("symbols", SYMBOL + 1, PHIAL), PRINT_FIELD("line_cards", LINE_CARDS, sizeof LINE_CARDS);
    PRINT_FIELD("main_lines", MAIN, 4), PRINT_FIELD("ring_steps", RING_STEPS, 6);
    for (int i = 0; i < CARD_KINDS; i++) row[i] = (cast_die)();
    PRINT_FIELD("rolls", row, CARD_KINDS), printf("\"worth\":[");
    for (int i = 0; i < 4 * 5; i++) {
        o.stage = i / 5, o.me = i % 5;
        for (int card = 1; card <= PHIAL; card++) row[card] = worth(&o, card);
        printf("%s", i ? "," : ""), PRINT_LIST(row + 1, PHIAL);
    }
    printf("],\"lines\":[");
    for (int i = 0; i < 4 * 4; i++)
        printf("%s[%d,\"%s\"]", i ? "," : "", LENGTH[i / 4][i % 4 + 1], LINES[i / 4][i % 4 + 1]);
    printf("],\"terms\":[");
    for (size_t c = 1; c < sizeof TERMS / sizeof *TERMS; c++) {
        printf("%s[%d,%d,", c > 1 ? "," : "", TERMS[c].payer, TERMS[c].turned_symbols);
        print_numbers((const int8_t*)&TERMS[c].cost, sizeof(Cost)), putchar(']');
    }
    printf("],");
}

static void show_start(void) {
    set_up(request.outlook.seats, request.outlook.sauron), deal(0);
    print_table(), PRINT_FIELD("deck", deck, deck_size);
}

static void show_features(void) {
    Features f;
    features(&request.outlook, &f), printf("\"network\":%d,\"rows\":[", f.network);
    for (int i = 0; i < f.count; i++) printf("%s%d", i ? "," : "", f.rows[i]);
    printf("],");
}

static void show_step(void) {
    table = request.outlook, table.me = -1, random_state = request.seed, patience = 0;
    noise = 2;  // so that poor choices come up too
    memcpy(hands, request.hands, sizeof hands), memcpy(seen, hands, sizeof hands);
    tiles_turned = 23 - request.tiles_left, memcpy(tiles + tiles_turned, request.tiles, request.tiles_left);
    memset(deck, request.deck_card, sizeof deck), deck_size = sizeof deck, discard_count = rolls_made = 0;
    for (int w = 0; w < WATCHERS; w++) watchers[w].count = 0;
    for (int s = 0; s < table.seats; s++) draw_habits(s, table.people >> s & 1);
    printf("\"choices\":[");
    if (setjmp(game_over)) {
        printf("null],\"lost\":true,");
    } else {
        table.phase == HAVEN ? travel_to_moria() : take_step();
        if (finished(&table) && table.stage != MORDOR) leave_scenario();
        printf("null],\"lost\":false,");
    }
    print_table(), PRINT_FIELD("tiles", tiles + tiles_turned, 23 - tiles_turned);
}

int main(int argc, char** argv) {
    FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file || fread(weights, sizeof weights, 1, file) != 1) return fputs("usage: probe WEIGHTS\n", stderr), 2;
    (void)play_game;  // which only the trainer's own `main` calls
    for (int question; (question = getchar()) != EOF && fread(&request, sizeof request, 1, stdin); fflush(stdout)) {
        putchar('{');
        if (question == 'd') show_facts();
        if (question == 'b') show_start();
        if (question == 'f') show_features();
        if (question == 'v') printf("\"value\":%.9g,", value(request.outlook));
        if (question == 'e') table = request.outlook, printf("\"deadly\":%d,", event_is_deadly());
        if (question == 's') show_step();
        printf("\"request_size\":%zu}\n", sizeof request);
    }
}

// The game as one seat sees it, and what can happen to it. Keep it in step with outlook.py, effects.py and prices.py.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define BIT(n) (1ull << (n))
#define LIVING(o, s)                     \
    for (int s = 0; s < (o)->seats; s++) \
        if ((o)->alive[s])
#define OPEN_LINES(o, l)                  \
    for (int l = FIGHT; l <= FRIEND; l++) \
        if (spaces_left(o, l))

// clang-format off
// Numbered as in pieces.py.
enum { FIGHT = 1, HIDE, TRAVEL, FRIEND, WILD };
enum { WHITE = 1, GREY };
enum { SUNDIAL = 5, SUNDIAL_CARDS, SUNDIAL_ITEMS, RING_TILE, EYE_TILE };
enum { FORESIGHT = 1, GUIDANCE, HEALING, MAGIC, PERSISTENCE };
enum { WHITE_WILD = 9, BOOK = 18, PIPE, THEODEN = 28, EOMER, SHADOWFAX, RIDERS, FARAMIR, GOLLUM, GHAN, EOWYN, ARMY,
       ATHELAS, MIRUVOR, MITHRIL, STAFF, BELT, ELESSAR, LEMBAS, PHIAL, CARD_KINDS };
enum { FRODO, SAM, PIPPIN, MERRY, FATTY };
enum { MORIA, HELMS_DEEP, SHELOBS_LAIR, MORDOR };
enum { HAVEN, TILE, FIRST_CARD, AFTER_WHITE, AFTER_GREY, TURN_OVER };

static const int8_t SYMBOL[] = {0, 1,2,3,4,1,2,3,4,5, 5,1,1,2,3,1,5,5, 2,4, 5,5,5,2,3,3,1,4, 3,1,3,1, 3,5, 3,5,1, [PHIAL] = 0};
static const int8_t COUNT[] =  {0, 1,1,1,1,1,1,1,1,1, 2,2,2,2,2,2,2,1, 1,2, 2,2,1,2,2,1,1,1, 2,2,2,2, 2,3, 2,2,2, [PHIAL] = 0};
static const int8_t COLOUR[] = {0, 1,1,1,1,2,2,2,2,1, 1,1,1,1,1,2,2,2, 2,2, 2,2,2,2,2,2,2,2, 1,1,2,2, 1,1, 1,1,2, [PHIAL] = 0};

// s shield, B big shield, r h u life tokens (u for sun), d die, + heal, and a digit for one of LINE_CARDS.
static const char *LINES[4][5] = {
    {"", "ssrssrdsdB", "0rhrhrh", "ssususu", ""},
    {"", "ssrssrsssB", "", "shhhsususu", "d1r2r3r"},
    {"", "sssssddBrr", "4rhrhrh", "ssussus+su", ""},
    {"", "shshsh+", "sususu+", "sssssdssssdsd", "s5s6s7+"},
};
static const char LENGTH[4][5] = {{0, 10, 7, 7, 0}, {0, 10, 0, 10, 7}, {0, 10, 7, 10, 0}, {0, 7, 7, 13, 7}};
static const char LINE_CARDS[] = {BOOK, THEODEN, SHADOWFAX, EOMER, FARAMIR, ARMY, GHAN, EOWYN};
static const int8_t MAIN[] = {FIGHT, FIGHT, FIGHT, TRAVEL};
static const char RING_STEPS[] = {4, 3, 2, 1, 2, 3};
static const char SYMBOL_WORTH[4][6] = {
    {0, 10, 9, 9, 7, 14}, {0, 10, 7, 10, 8, 14}, {0, 10, 8, 10, 4, 14}, {0, 5, 5, 13, 5, 14}};
static const char YELLOW_WORTH[] = {20, 6, 30, 20, 25, 15, 30, 25};
// clang-format on

typedef struct {
    int8_t count, cards[39];
} Hand;  // sorted

typedef struct {
    uint64_t held, unclaimed;  // feature cards, a bit each
    int8_t seats, me, stage, phase, active, bearer, sauron, events, due, ring_used, foreseen, gandalf;
    int8_t hard, people;  // whether Sauron started on 10, and a bit for each seat that a player holds
    int8_t alive[5], position[5], size[5], shields[5], rolls[5], owes[5], tokens[5][3], markers[5], tiles[10];
    Hand hand;
} Outlook;

static int symbol_of(int card, int seat) { return seat == FRODO && card <= FRIEND ? WILD : SYMBOL[card]; }
static int spaces_left(const Outlook* o, int line) { return LENGTH[o->stage][line] - o->markers[line]; }
static int finished(const Outlook* o) { return !spaces_left(o, MAIN[o->stage]) || o->events == 6; }
static int company(const Outlook* o) { return o->people & ~(1 << o->me); }
static void heal(Outlook* o, int s, int steps) { o->position[s] = MAX(0, o->position[s] - steps); }
static int holds(const Hand* h, int card) { return memchr(h->cards, card, h->count) != NULL; }

static int worth(const Outlook* o, int card) {
    if (card >= ATHELAS) return card == ATHELAS && o->stage == MORDOR ? 0 : YELLOW_WORTH[card - ATHELAS];
    return SYMBOL_WORTH[o->stage][symbol_of(card, o->me)] * COUNT[card];
}

static void put(Hand* h, int card) {
    int i = h->count++;
    for (; i && h->cards[i - 1] > card; i--) h->cards[i] = h->cards[i - 1];
    h->cards[i] = card;
}

static void take(Hand* h, int card) {
    int8_t* at = memchr(h->cards, card, h->count);
    if (at) memmove(at, at + 1, h->cards + --h->count - at);
}

static void spend(Outlook* o, int card) { take(&o->hand, card), o->size[o->me]--, o->held &= ~BIT(card); }

static int cheapest(const Outlook* o) {
    int best = 0;
    for (int i = 0; i < o->hand.count; i++)
        if (!best || worth(o, o->hand.cards[i]) < worth(o, best)) best = o->hand.cards[i];
    return best;
}

static void lose_card(Outlook* o, int s) {
    if (s == o->me && o->hand.count)
        spend(o, cheapest(o));
    else
        o->size[s]--;
}

static void win_card(Outlook* o, int s, int card) {
    if (!(o->unclaimed & BIT(card))) return;
    o->unclaimed &= ~BIT(card), o->held |= BIT(card), o->size[s]++;
    if (s == o->me) put(&o->hand, card);
}

static void advance(Outlook* o, int line, int steps) {
    int s = o->active;
    for (steps = MIN(steps, spaces_left(o, line)); steps--;) {
        char space = LINES[o->stage][line][o->markers[line]++];
        switch (space) {
            case 's': o->shields[s]++; break;
            case 'B': o->shields[s] += 2; break;
            case 'r': o->tokens[s][0]++; break;
            case 'h': o->tokens[s][1]++; break;
            case 'u': o->tokens[s][2]++; break;
            case 'd': o->rolls[s]++; break;
            case '+': heal(o, s, 1); break;
            default: win_card(o, s, LINE_CARDS[space - '0']);
        }
    }
}

static void play_card(Outlook* o, int card, int line) {
    spend(o, card);
    o->phase = o->phase != FIRST_CARD ? TURN_OVER : COLOUR[card] == WHITE ? AFTER_WHITE : AFTER_GREY;
    o->rolls[o->me] += card == GOLLUM;
    advance(o, line, COUNT[card]);
}

static void suffer(Outlook* o, int s, int face) {
    if (face <= 3)
        o->position[s] += s == SAM ? MIN(face, 1) : face;
    else if (face == 4)
        o->owes[s] += s == SAM ? 1 : 2;
    else
        o->sauron--;
}

static int missing(const Outlook* o, int s) {
    const int8_t* t = o->tokens[s];
    return MAX(0, !t[0] + !t[1] + !t[2] - (s == MERRY));
}

static int next_living(const Outlook* o, int s) {
    do s = (s + 1) % o->seats;
    while (!o->alive[s]);
    return s;
}

static int heir(const Outlook* o) {
    int best = next_living(o, o->bearer);
    for (int i = 1; i <= o->seats; i++) {
        int s = (o->bearer + i) % o->seats;
        if (o->alive[s] && o->tokens[s][0] > o->tokens[best][0]) best = s;
    }
    return best;
}

static void eliminate(Outlook* o, int s) {
    o->alive[s] = o->rolls[s] = o->owes[s] = 0;
    if (s == o->me)
        while (o->hand.count) spend(o, o->hand.cards[0]);
}

static void pass_ring(Outlook* o) {
    static const int8_t ALL_TILES[10] = {0, 3, 3, 3, 3, 6, 1, 1, 2, 1};
    o->active = o->bearer = heir(o);
    o->size[o->bearer] += 2;
    if (o->seats > FATTY && o->alive[FATTY]) o->size[FATTY] += 2;
    memset(o->tokens, 0, sizeof o->tokens), memset(o->markers, 0, sizeof o->markers);
    memcpy(o->tiles, ALL_TILES, sizeof ALL_TILES);
    o->events = o->due = o->ring_used = o->foreseen = 0;
    o->phase = ++o->stage == HELMS_DEEP ? HAVEN : TILE;
}

// clang-format off
// Challenges are numbered as in pieces.py: an event is 6 * stage + its place, from 1.
enum { SPEAK_FRIEND = 1, WATCHER, STONE, TRAPPED, ORCS_ATTACK, FLY, WORMTONGUE, ROHAN, GATE, ORTHANC, STORM, CONQUER,
       MEET_GOLLUM, FACES, POOL, SEARCH, SHELOB_APPEARS, SHELOB_ATTACKS, SAM_SAVES, NAZGUL, PELENNOR, MOUTH, SURROUNDED,
       RING_IS_MINE, PAY_CARDS, PAY_ITEMS, EYE, BAG_END = 29, RIVENDELL, REST, LOTHLORIEN };
// clang-format on

static void all_draw(Outlook* o) {
    LIVING (o, s) o->size[s]++;
}

static void met(Outlook* o, int challenge, int s) {
    switch (challenge) {
        case STONE: win_card(o, o->active, PIPE); break;
        case ROHAN: win_card(o, o->active, RIDERS); break;
        case GATE:
        case POOL:
        case NAZGUL: all_draw(o); break;
        case CONQUER: o->sauron -= 2; break;
        case MEET_GOLLUM:
            win_card(o, o->active, GOLLUM);
            LIVING (o, t) o->size[t] += 2 * (t != o->active);
            break;
        case SEARCH: heal(o, s, 1);
    }
}

static void unmet(Outlook* o, int challenge, int s) {
    switch (challenge) {
        case SPEAK_FRIEND:
        case EYE:
        case BAG_END: o->sauron--; break;
        case WATCHER:
        case RIVENDELL:
        case LOTHLORIEN: o->rolls[s]++; break;
        case STONE: o->sauron--, o->due = 1; break;
        case TRAPPED: o->sauron -= 2, o->rolls[o->bearer]++; break;
        case ORCS_ATTACK:
        case GATE:
        case STORM:
        case POOL:
        case SHELOB_APPEARS: o->sauron -= 2; break;
        case FLY:
        case ORTHANC:
        case SEARCH:
        case NAZGUL:
            LIVING (o, t) o->rolls[t]++;
            break;
        case WORMTONGUE: o->unclaimed &= ~(15ull << THEODEN); break;
        case ROHAN: o->sauron--, o->rolls[o->bearer]++; break;
        case CONQUER: o->sauron -= 2, o->rolls[o->bearer] += 2; break;
        case FACES:
            if (o->shields[s] >= 3)
                o->shields[s] -= 3;
            else
                o->position[s] = 30;
            break;
        case SHELOB_ATTACKS:
        case SURROUNDED: o->sauron -= 3; break;
        case PELENNOR:
        case MOUTH: o->rolls[s]++, o->owes[s] += 2; break;
        case RING_IS_MINE: o->position[o->bearer] = 30; break;
        case PAY_CARDS:
        case PAY_ITEMS: o->due = 1;
    }
}

// Carry out the next event and return 1, if it is one that the board decides.
static int test_condition(Outlook* o) {
    int challenge = 6 * o->stage + o->events + 1, passed;
    switch (challenge) {
        case TRAPPED: passed = !spaces_left(o, TRAVEL) && !spaces_left(o, HIDE); break;
        case ROHAN: passed = !spaces_left(o, FRIEND); break;
        case GATE: passed = o->markers[TRAVEL] >= 5; break;
        case CONQUER: passed = !spaces_left(o, TRAVEL); break;
        case RING_IS_MINE: passed = 0; break;
        default: return 0;
    }
    o->events++, o->due = 0;
    (passed ? met : unmet)(o, challenge, o->active);
    return 1;
}

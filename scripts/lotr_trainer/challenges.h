// A practice game's events and payments.

static void rest(int s) {
    Outlook o = view(s);
    Choice choice = {-1};
    consider_rest(&choice, &o);
    CHANGE(choice.kind == DRAW ? (void)(table.size[s] += 2) : heal(&table, s, 1));
}

static int clockwise(int* seats) {
    int count = 0;
    for (int i = 0; i < table.seats; i++)
        if (table.alive[(table.active + i) % table.seats]) seats[count++] = (table.active + i) % table.seats;
    return count;
}

static void hand_in(const Outlook* plan, const Hand* paid) {
    int s = plan->me;
    for (int i = 0; i < paid->count; i++) give_up(s, paid->cards[i]);
    table.shields[s] = plan->shields[s], table.position[s] = plan->position[s], table.rolls[s] = plan->rolls[s];
    memcpy(table.tokens[s], plan->tokens[s], 3);
}

// Ask one seat for the whole cost. It leaves a cost in steps or shields to any of `later` who would miss it less.
static int ask(int s, int challenge, Cost cost, const int* later, int count) {
    Outlook o = view(s), plan = o;
    Hand paid = {0};
    if (!share(&plan, cost, &s, 1, &paid)) return 0;
    float mine = value_if_met(plan, challenge, s);
    if (mine < value_if_unmet(o, challenge)) return 0;
    for (int i = 0; i < count && (cost.steps || cost.shields); i++)
        if (o.shields[later[i]] >= cost.shields) {
            Outlook p = o;
            p.shields[later[i]] -= cost.shields, p.position[later[i]] += cost.steps;
            if (value_if_met(p, challenge, later[i]) > shift(mine, 0.02f)) return 0;
        }
    hand_in(&plan, &paid), CHANGE(met(&table, challenge, s));
    if (challenge == SAM_SAVES || challenge == REST) rest(s);
    return 1;
}

static void ask_seat(int s, int challenge, Cost cost) {
    if (!ask(s, challenge, cost, NULL, 0)) unmet(&table, challenge, s);
}

static void ask_each(int challenge, Cost cost) {
    int seats[5], count = clockwise(seats);
    for (int i = 0; i < count; i++) ask_seat(seats[i], challenge, cost);
}

static void ask_one(int challenge, Cost cost) {
    int seats[5], count = clockwise(seats);
    for (int i = 0; i < count; i++)
        if (ask(seats[i], challenge, cost, seats + i + 1, count - i - 1)) return;
    unmet(&table, challenge, table.active);
}

static void ask_group(int challenge, Cost cost) {
    int seats[5], count = clockwise(seats), discarded = discard_count;
    Outlook before = table;
    Hand old[5];
    memcpy(old, hands, sizeof old);
    for (int i = 0; i < count; i++) {
        int s = seats[i];
        Outlook o = view(s), plan = o, refusal = before;
        Hand paid = {0}, unused = {0};
        refusal.me = s, refusal.hand = o.hand;
        if (!share(&plan, cost, seats + i, count - i, &paid)) continue;
        if (value_if_met(plan, challenge, s) < value_if_unmet(refusal, challenge)) continue;
        o.hand = paid, pay_symbols(&o, &cost, 0, &unused);
        if (cost.cards) cost.cards -= paid.count;
        cost.shields -= table.shields[s] - plan.shields[s];
        for (int kind = 0; kind < 3; kind++)
            if (plan.tokens[s][kind] < table.tokens[s][kind]) cost.tokens[kind] = cost.any_token = 0;
        hand_in(&plan, &paid);
        if (!memcmp(&cost, &(Cost){0}, sizeof cost)) {
            CHANGE(met(&table, challenge, s));
            return;
        }
    }
    table = before, discard_count = discarded, memcpy(hands, old, sizeof old), memcpy(seen, old, sizeof old);
    unmet(&table, challenge, table.active);
}

static Cost turned_up(int count) {
    Cost cost = {0};
    int card = top_card();
    if (card) discards[discard_count++] = card;
    cost.symbols[card ? SYMBOL[card] : WILD] = count;
    return cost;
}

static void happen(void) {
    int tested, c = 6 * table.stage + table.events + 1;
    CHANGE(tested = test_condition(&table));
    if (tested) return;
    table.events++, table.due = 0;
    switch (c) {
        case SPEAK_FRIEND: ask_group(c, (Cost){.symbols[FRIEND] = 1, .symbols[WILD] = 1}); break;
        case WATCHER: ask_each(c, (Cost){.symbols[HIDE] = 1}); break;
        case STONE:
        case ORTHANC: ask_seat(table.active, c, turned_up(2)); break;
        case ORCS_ATTACK: ask_group(c, (Cost){.symbols[FIGHT] = 5}); break;
        case FLY: ask_one(c, (Cost){.steps = 3}); break;
        case WORMTONGUE: ask_one(c, (Cost){.symbols[FIGHT] = 1, .symbols[FRIEND] = 1}); break;
        case STORM: ask_group(c, (Cost){.tokens = {1, 1, 1}}); break;
        case MEET_GOLLUM: ask_group(c, (Cost){.shields = 7}); break;
        case FACES: ask_each(c, (Cost){.symbols[WILD] = 1}); break;
        case POOL: ask_one(c, (Cost){.shields = 5}); break;
        case SEARCH: ask_seat(table.bearer, c, turned_up(3)); break;
        case SHELOB_APPEARS: ask_seat(table.active, c, (Cost){.rolls = 2}); break;
        case SHELOB_ATTACKS: ask_group(c, (Cost){.symbols[FIGHT] = 7}); break;
        case SAM_SAVES: ask_each(c, (Cost){.shields = 3}); break;
        case NAZGUL: ask_one(c, (Cost){.card = EOWYN}); break;
        case PELENNOR: ask_each(c, (Cost){.tokens[1] = 1}); break;
        case MOUTH: ask_each(c, (Cost){.tokens[2] = 1}); break;
        case SURROUNDED: ask_group(c, (Cost){.cards = 7});
    }
}

static void priced_sundial(int challenge, Cost cost) {
    LIVING (&table, s)
        if (holds(&hands[s], STAFF)) {
            int seats[5] = {s}, count = 1;
            LIVING (&table, t)
                if (t != s) seats[count++] = t;
            Outlook o = view(s), plan = o;
            float without = value_if_unmet(o, challenge);
            if (share(&plan, cost, seats, count, &(Hand){0})) without = fmaxf(without, judge(&plan));
            spend(&o, STAFF);
            if (judge(&o) > without) return give_up(s, STAFF);
        }
    ask_group(challenge, cost);
}

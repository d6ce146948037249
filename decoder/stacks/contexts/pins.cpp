#include "stacks/contexts/pins.h"

#include <algorithm>

namespace tickprof {

void Pins::change(const Event& event, Moment now) {
  pins_.resize(std::max<std::size_t>(pins_.size(), event.value + 1));
  pins_[event.value].context = model_.contexts.pin(event.value);
  Pin& pin = pins_[event.value];
  const bool is_lost = event.subject == kPinUnknown;
  const unsigned ends = pin.is_high() && !is_lost ? 1 : 0;
  const bool was_known = pin.level != kPinUnknown;
  set(pin, event.subject, kEventsLost, now);
  if (audience_.is_listening()) {
    const unsigned edges = ends + (pin.is_high() ? 1 : 0);
    model_.in_scope.events += edges != 0 && calls_.use(pin.context, now).chosen ? edges : 0;
    model_.in_scope.gaps += was_known && is_lost ? 1 : 0;
  }
}

void Pins::tell(const Pin& pin, Switch change) const {
  change.pin = pin.context;
  audience_.tell(&Observer::on_switch, change);
}

/// To observers a low pin is as after a pulse that has finished, and an unknown one is not
/// recorded.
void Pins::set(Pin& pin, std::uint64_t level, Doubts of_cut, Moment now) {
  const bool is_known = pin.level != kPinUnknown;
  was_observed_ =
      was_observed_ || (is_known && audience_.is_listening() && now.raw > pin.since.raw);
  if (pin.is_high()) {
    end_pulse(pin, level != kPinUnknown, of_cut, now);
  } else if (!is_known && pin.was_known) {
    audience_.tell(&Observer::on_gap, Gap{.from = pin.since, .to = now, .pin = pin.context});
  }
  if (!pin.is_high() && is_known != (level != kPinUnknown)) {
    tell(pin, {.from_finished = !is_known, .at = now});
  }
  pin = {pin.context, level, pin.was_known || is_known, now};
  if (pin.is_high()) {
    tell(pin, {.to = pin.context, .to_started = is_known, .at = now});
    calls_.enter(calls_.use(pin.context, now), model_.functions.intern(level), is_known, now);
  }
}

void Pins::end_pulse(const Pin& pin, bool seen, Doubts of_cut, Moment now) {
  CallStack& stack = calls_.use(pin.context, now);
  const FunctionId function = model_.functions.intern(pin.level);
  stack.run(now.raw - pin.since.raw, 0);
  if (audience_.is_listening()) {
    model_.account.book(0, pin.context, now.raw - pin.since.raw, 0);
    model_.pins_overlap |= std::any_of(pins_.begin(), pins_.end(), [&](const Pin& other) {
      return &other != &pin && other.is_high() &&
             std::max(other.since.raw, pin.since.raw) < now.raw;
    });
  }
  if (seen) {
    calls_.leave(stack, function, true, now, false);
  } else {
    calls_.flat().leave(pin.context, function, now);
    calls_.forget([&](const CallStack& each) { return &each == &stack; }, of_cut, now);
  }
  tell(pin, {.from = pin.context, .from_finished = seen, .at = now});
}

void Pins::take_up(Moment now) {
  for (Pin& pin : pins_) {
    pin.since = now;
    if (pin.level != kPinUnknown) {
      tell(pin, {.to = pin.is_high() ? pin.context : kNoContext,
                 .from_finished = !pin.is_high(),
                 .at = now});
    }
  }
}

void Pins::end(Moment now) {
  for (Pin& pin : pins_) {
    set(pin, kPinUnknown, 0, now);
    pin.was_known = false;
  }
}

}  // namespace tickprof

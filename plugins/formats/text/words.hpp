// Words that people and instruments put among a table's numbers.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "formats/common/datatype.hpp"
#include "formats/text/numbers.hpp"

namespace wavefuse::plugins {

// In any letter case. The list has a comma before and after each word.
inline bool is_among(std::string_view cell, std::string_view list) {
  return cell.size() < 24 && !contains(cell, ',') &&
         list.find("," + lower_case(std::string(trimmed(cell, " :.!"))) + ",") != std::string_view::npos;
}

// A row's first cell that is not empty.
inline std::string_view label_of(const Cells& cells) {
  const auto found = std::find_if(cells.begin(), cells.end(), [](std::string_view cell) { return !cell.empty(); });
  return found == cells.end() ? "" : *found;
}

inline bool is_total(std::string_view label) { return is_among(label, ",total,totals,grand total,sum,"); }

inline bool is_average(std::string_view label) { return is_among(label, ",average,averages,avg,mean,median,"); }

// Some of these can be a row's own name too.
inline bool is_statistic(std::string_view label) {
  return is_total(label) || is_average(label) ||
         is_among(label,
                  ",subtotal,count,min,max,minimum,maximum,rms,sd,std,stdev,stddev,std dev,standard deviation,"
                  "variance,summe,gesamt,mittelwert,somme,moyenne,suma,promedio,totale,totaal,");
}

// What an instrument writes in place of a reading.
inline bool is_failure(std::string_view cell) {
  const bool marks = !cell.empty() && cell.find_first_not_of("*#?!x") == std::string_view::npos && cell != "x";
  const bool bound = (cell.starts_with('<') || cell.starts_with('>')) && is_number(trimmed(cell.substr(1), "= "));
  return marks || bound ||
         is_among(cell,
                  ",err,error,fail,failed,fault,bad,invalid,missing,no data,nodata,timeout,time out,ol,ovl,ovld,ovf,"
                  "over,overflow,overload,overrange,under,underrange,out of range,n.a,n.d,nil,none,null,");
}

// As in a row of units: V, mV, (s), [m/s], dBm, Volt.
inline bool is_unit(std::string_view cell) {
  if (cell.starts_with('(') || cell.starts_with('[') || contains(cell, '/')) return true;
  if (cell.empty() || is_digit(cell[0])) return false;
  if (cell.ends_with('s')) cell.remove_suffix(1);
  return cell.size() <= 2 || cell.starts_with("dB") || cell.ends_with("Hz") || cell.ends_with("Pa") ||
         cell.starts_with("°") || cell.starts_with("µ") ||
         is_among(cell,
                  ",volt,millivolt,amp,ampere,watt,ohm,sec,second,hertz,count,deg,degree,degc,celsius,kelvin,rad,bar,"
                  "mbar,psi,rpm,ppm,percent,meter,metre,lux,a.u,");
}

}  // namespace wavefuse::plugins
